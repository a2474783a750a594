// Facts about this process, and a way to ask another program a question.
#pragma once

#include <stdbool.h>
#include <stddef.h>

int os_process_id(void);

// The variables of the environment, as NAME=VALUE, which NULL ends. It may be NULL itself.
char **os_environment(void);

// The name by which the program was started, without its folder.
const char *os_program_name(void);

// The machine's name, cut to fit.
enum { OS_HOST_NAME_SIZE = 65 };
void os_host_name(char name[OS_HOST_NAME_SIZE]);

// Whether the process has rights that its user lacks, so that it must not trust the environment.
bool os_is_privileged(void);

// All the threads of the process, whoever started them; 0 when the system does not say.
unsigned os_process_thread_count(void);

// Whether the thread with that os_thread_id is running, or waits only for a CPU.
bool os_thread_is_runnable(int id);

// Runs the `heddle` command that was installed with this library, with the words of `arguments`
// (which NULL ends) and an empty environment. Stores the first `size` bytes that it prints, without
// a terminator, and returns their number.
size_t os_ask_command(const char *const arguments[], char *answer, size_t size);
