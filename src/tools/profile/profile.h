// The part of `heddle profile` that runs in the program.
#pragma once

// Listens to the core's events if HEDDLE_PROFILE names a recording.
void profile_attach(void);
