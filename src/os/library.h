// Shared libraries: loading them, finding names in them, and telling which one holds an address.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What stands between the paths of a list, as a string.
extern const char os_path_separator[];

// The calls from here to os_symbol_of_loaded take the loader's lock. A library's constructor holds
// that lock, and may wait for a thread that uses OpenMP.

// Loads a library for good, and keeps its names out of the process's search. On failure it returns
// NULL, and os_library_error says why.
void *os_library_open(const char *path);
const char *os_library_error(void);

// A library in whose place Heddle has been loaded.
struct os_replaced {
    const char *stem;       // How its name starts, among the libraries that a file needs.
    const char *usual_name; // For a file that needs none such.
    const char *symbol;     // One that both it and Heddle define.
    const char *const *hidden_variables; // It does not see those that start so. NULL ends the list.
};

// Loads, as os_library_open does, the library that the code at `user` would have got without
// Heddle. Returns NULL if there is none.
void *os_library_open_replaced(const struct os_replaced *library, const void *user);

// Each of these returns NULL when there is no such name, and leaves no error for the program.
void *os_symbol(void *library, const char *name);
void *os_symbol_first(const char *name); // The definition that the program itself would get.
void *os_symbol_next(const char *name);  // The first one that comes after Heddle's own.
void *os_symbol_of_loaded(const char *start, const char *name); // In a file whose name starts so.

// Whether a loaded file, other than Heddle's own, imports or defines a name with `part` in it.
bool os_loaded_code_names(const char *part);

// Whether the address lies in this library's code.
bool os_is_own_code(const void *address);

// The program or a library, as it is loaded.
struct os_module {
    const char *name; // As the loader has it: empty for the program, and perhaps a relative path.
    uintptr_t bias;   // An address in memory, less this, is the address that the file states.
};

// False when no file is loaded there. It does not take the loader's lock.
bool os_module_at(const void *address, struct os_module *module);

// Whether that call does take the lock after all, as it must with an older C library.
bool os_module_search_takes_lock(void);

// The full path of the file that is loaded at the address, or NULL. Release it with free().
char *os_module_path(const void *address);

// The rest of the name of the variable at the address, if that begins with `prefix` and the file
// still has it; otherwise NULL. Release it with free(). It does not take the loader's lock.
char *os_variable_name(const void *address, const char *prefix);
