// ITT, through which VTune and other collectors hear of OpenMP, as a listener on the hooks.
#pragma once

// Listens to the core's events if INTEL_LIBITTNOTIFY64 names a collector.
void itt_attach(void);
