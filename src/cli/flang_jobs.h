// Builds Fortran for a GPU.
#pragma once

// Does what a command line of flang 22 says, but keeps its device code as bitcode for Heddle's
// linker. `command` is closed by NULL. Returns the exit status.
int flang_run(const char *const *command);
