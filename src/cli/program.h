// What can be told about a program from its file.
#pragma once

// The file that execvp would run for `name`, or `name` itself if there is none.
const char *program_find(const char *name);

// Warns if the loader will not swap the runtime of the program, or of the script's interpreter.
void program_warn_if_out_of_reach(const char *path);
