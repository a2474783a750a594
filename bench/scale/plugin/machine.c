#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct machine machine;

static int order[MAX_CPUS];     // In which idle CPUs are taken.
static int occupants[MAX_CPUS]; // The threads that are awake on each CPU.

static const struct {
    const char *name;
    int64_t *value;
} fields[] = {
    {"cpus", &machine.cpus},
    {"cpus_per_cache", &machine.cpus_per_cache},
    {"cpus_per_node", &machine.cpus_per_node},
    {"seed", &machine.seed},
    {"instruction", &machine.instruction},
    {"atomic", &machine.atomic},
    {"pause", &machine.pause},
    {"clock", &machine.clock},
    {"same_cache", &machine.transfer[SAME_CACHE]},
    {"other_cache", &machine.transfer[OTHER_CACHE]},
    {"other_node", &machine.transfer[OTHER_NODE]},
    {"system_call", &machine.system_call},
    {"wake_call", &machine.wake_call},
    {"wake_delay", &machine.wake_delay},
    {"start_call", &machine.start_call},
    {"start_delay", &machine.start_delay},
    {"round_limit", &machine.round_limit},
};

void model_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

void *model_allocate(size_t size) {
    void *block = calloc(1, size);
    if (!block) model_fail("the model is out of memory");
    return block;
}

static int64_t value_of(const char *name, int count, char **arguments) {
    size_t length = strlen(name);
    for (int i = 0; i < count; i++)
        if (strncmp(arguments[i], name, length) == 0 && arguments[i][length] == '=')
            return strtoll(arguments[i] + length + 1, NULL, 10);
    model_fail("the model was not given %s", name);
}

void machine_configure(int count, char **arguments) {
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i].value = value_of(fields[i].name, count, arguments);
    if (machine.cpus < 1 || machine.cpus > MAX_CPUS)
        model_fail("the model has 1 to %d CPUs", MAX_CPUS);

    unsigned state = machine.seed;
    for (int cpu = 0; cpu < machine.cpus; cpu++) {
        int other = machine.seed ? rand_r(&state) % (cpu + 1) : cpu;
        order[cpu] = order[other];
        order[other] = cpu;
    }
}

int machine_take_cpu(int last) {
    int best = last < 0 ? order[0] : last;
    for (int i = 0; i < machine.cpus && occupants[best]; i++)
        if (occupants[order[i]] < occupants[best]) best = order[i];
    occupants[best]++;
    return best;
}

void machine_leave_cpu(int cpu) { occupants[cpu]--; }
