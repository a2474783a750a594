// The OpenMP tool interface, as a listener on the hooks.
#pragma once

// Looks for a tool, and if one accepts, initializes it and listens on its behalf.
void ompt_attach(void);

// Dispatches the callbacks that end the calling thread and its workers, and finalizes the tool.
void ompt_finish(void);
