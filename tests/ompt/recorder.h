// A tool that writes what each thread hears as a line of words, with braces around what nests:
//
//     parallel(2){ implicit(0/2){ explicit{ wait{ } } join{ wait{ } } } }
//
// In every callback it also checks that scopes nest, that the arguments agree with the inquiry
// routines, that return addresses lie in the program and that frames are in order.
#pragma once

#include <omp-tools.h>

#include "support.h"

#ifdef __clang__
#define BY_COMPILER(gcc, clang) clang
#else
#define BY_COMPILER(gcc, clang) gcc
#endif

#define BARRIER(kind) kind "{ wait{ } } "
#define EXPLICIT_BARRIER BY_COMPILER(BARRIER("implementation"), BARRIER("explicit"))
#define STATIC_BARRIER BY_COMPILER(BARRIER("implementation"), BARRIER("workshare"))
#define IMPLICIT(place, body) "implicit(" place "){ " body BARRIER("join") "} "
#define PRIMARY(size, body) "parallel(" #size "){ " IMPLICIT("0/" #size, body) "} "

#define INQUIRE(name) ((ompt_##name##_t)recorder_lookup("ompt_" #name))
extern ompt_function_lookup_t recorder_lookup;

// What ompt_set_callback answered.
extern ompt_set_result_t recorder_answers[ompt_callback_error + 1];

// Starts the runtime and empties the traces.
void trace_reset(void);

// What was heard since then by the thread that has this number in outermost regions.
const char *trace_of(int thread);

// Puts the program's own word into the calling thread's trace.
void trace_mark(const char *word);

// With RECORDER_PRINTS set it prints the trace and checks nothing, so that runtimes can be
// compared.
#define CHECK_TRACE(thread, expected) check_trace(__FILE__, __LINE__, thread, expected)
void check_trace(const char *file, int line, int thread, const char *expected);

int occurrences(const char *text, const char *part);

// Fails unless the frames of the calling thread's tasks are in order. Safe in a signal handler.
void check_frames(void);
