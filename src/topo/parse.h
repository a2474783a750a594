// The parsers of the placement settings, and the pieces that they share.
#pragma once

#include "config/scanner.h"
#include "topo/request.h"

// After a failure the scanner stands at the wrong character.
struct parser {
    struct scanner scanner;
    const char *expected; // Completes "expected ...".
};

// Each fills its part of `request`, which must be freed even after a failure.
bool parse_omp_places(struct parser *parser, struct request *request);
bool parse_gomp_cpu_affinity(struct parser *parser, struct request *request);
bool parse_kmp_affinity(struct parser *parser, struct request *request);
bool parse_kmp_hw_subset(struct parser *parser, struct request *request);

// Returns false. parse_fail_at first goes back to where the faulty piece began.
bool parse_fail(struct parser *parser, const char *expected);
bool parse_fail_at(struct parser *parser, const char *at, const char *expected);

// Where the next piece begins.
const char *parse_position(struct parser *parser);

bool parse_char(struct parser *parser, char wanted, const char *expected);
bool parse_end(struct parser *parser); // Of a list whose items commas separate.
bool parse_cpu(struct parser *parser, int *cpu);
bool parse_count(struct parser *parser, int *count); // From 1 to MAX_CPU_NUMBER + 1.

// intel_core, intel_atom or effN.
bool parse_core_filter(struct parser *parser, struct core_filter *filter);

// Appends a copy of `mask` with `shift` added to each CPU. A failure is blamed on `at`.
bool parse_append_place(struct parser *parser, const char *at, struct mask_list *list,
                        const struct cpu_mask *mask, int shift);
