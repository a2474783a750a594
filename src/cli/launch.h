// Starts a program on Heddle, whichever OpenMP runtime it was linked with.
#pragma once

// Replaces this process with the program argv[0], looked for in PATH. If it cannot be started,
// says why and exits as a shell does: 127 for not found, otherwise 126.
_Noreturn void launch_on_heddle(char **argv);

// The same, with the program's own runtime.
_Noreturn void launch(char **argv);

// setenv that ends the command when memory runs out.
void set_variable(const char *name, const char *value);

// Puts `item` first in the colon-separated list in the variable `name`.
void prepend_to_variable(const char *name, const char *item);
