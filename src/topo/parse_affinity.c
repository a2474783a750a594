// GOMP_CPU_AFFINITY, which is a proclist without brackets, and KMP_AFFINITY:
//
//     value    = item {"," item}
//     item     = type | modifier | "granularity=" level | "proclist=[" proclist "]" | number
//     proclist = entry {[","] entry}
//     entry    = range | "{" range {"," range} "}"
//     range    = cpu ["-" cpu [":" stride]]
#include <limits.h>
#include <stdlib.h>

#include "topo/parse.h"

enum { TYPE_DISABLED = -1, TYPE_PHYSICAL = -2, TYPE_LOGICAL = -3 };
static const struct keyword types[] = {
    {"compact", LIST_COMPACT},     {"scatter", LIST_SCATTER},   {"balanced", LIST_BALANCED},
    {"explicit", LIST_PER_THREAD}, {"none", LIST_UNSET},        {"disabled", TYPE_DISABLED},
    {"logical", TYPE_LOGICAL},     {"physical", TYPE_PHYSICAL}, {NULL, 0}};

static const struct keyword granularities[] = {
    {"fine", LEVEL_THREAD},    {"thread", LEVEL_THREAD},        {"core", LEVEL_CORE},
    {"tile", LEVEL_CLUSTER},   {"l2_cache", LEVEL_CLUSTER},     {"l1_cache", LEVEL_CORE},
    {"l3_cache", LEVEL_CACHE}, {"ll_cache", LEVEL_CACHE},       {"numa", LEVEL_NUMA},
    {"node", LEVEL_NUMA},      {"numa_domain", LEVEL_NUMA},     {"die", LEVEL_DIE},
    {"socket", LEVEL_PACKAGE}, {"package", LEVEL_PACKAGE},      {"core_type", LEVEL_TYPE},
    {"core_eff", LEVEL_KIND},  {"core_efficiency", LEVEL_KIND}, {NULL, 0}};

struct range {
    int first, count, stride;
};

static bool parse_range(struct parser *parser, struct range *range) {
    struct scanner *scanner = &parser->scanner;
    *range = (struct range){.count = 1, .stride = 1};
    if (!parse_cpu(parser, &range->first)) return false;
    if (!scan_char(scanner, '-')) return true;
    const char *at_last = parse_position(parser);
    int last;
    if (!parse_cpu(parser, &last)) return false;
    if (scan_char(scanner, ':')) {
        const char *at = parse_position(parser);
        if (!scan_integer(scanner, -INT_MAX, INT_MAX, &range->stride) || !range->stride)
            return parse_fail_at(parser, at, "a stride other than 0");
    }
    if (last != range->first && (last < range->first) != (range->stride < 0))
        return parse_fail_at(parser, at_last, "the end of a range that the stride leads to");
    range->count = (last - range->first) / range->stride + 1;
    return true;
}

static bool parse_set(struct parser *parser, struct cpu_mask *set) {
    do {
        struct range range;
        if (!parse_range(parser, &range)) return false;
        for (int i = 0; i < range.count; i++) mask_add(set, range.first + i * range.stride);
    } while (scan_char(&parser->scanner, ','));
    return parse_char(parser, '}', "',' or '}'");
}

static bool parse_entry(struct parser *parser, struct mask_list *list) {
    const char *start = parse_position(parser);
    struct cpu_mask *set = mask_create(MAX_CPU_NUMBER + 1);
    struct range shifts = {.count = 1};
    bool braces = scan_char(&parser->scanner, '{');
    bool parsed = braces ? parse_set(parser, set) : parse_range(parser, &shifts);
    if (!braces) mask_add(set, 0);
    for (int i = 0; parsed && i < shifts.count; i++)
        parsed = parse_append_place(parser, start, list, set, shifts.first + i * shifts.stride);
    free(set);
    return parsed;
}

static bool parse_proclist(struct parser *parser, struct mask_list *list) {
    for (;;) {
        if (!parse_entry(parser, list)) return false;
        char next = scan_peek(&parser->scanner);
        bool follows = next == '{' || (next >= '0' && next <= '9');
        if (!follows && !scan_char(&parser->scanner, ',')) return true;
    }
}

bool parse_gomp_cpu_affinity(struct parser *parser, struct request *request) {
    request->list.form = LIST_PER_THREAD;
    request->list.level = LEVEL_THREAD;
    return parse_proclist(parser, &request->list.written) && parse_end(parser);
}

// Takes `word`, or the same with "no" before it, and sets or clears `*flag`.
static bool scan_switch(struct scanner *scanner, const char *word, bool *flag, bool meaning) {
    struct scanner ahead = *scanner;
    bool negated = scan_prefix(&ahead, "no");
    if (!scan_word(&ahead, word)) return false;
    *scanner = ahead;
    *flag = negated != meaning;
    return true;
}

static bool parse_modifier(struct parser *parser, struct request *request) {
    struct scanner *scanner = &parser->scanner;
    struct affinity_options *options = &request->options;
    if (scan_word(scanner, "granularity") || scan_word(scanner, "gran")) {
        int level;
        if (!parse_char(parser, '=', "'='")) return false;
        if (!scan_keyword(scanner, granularities, &level))
            return parse_fail(parser, "fine, thread, core, tile, ll_cache, numa, die or socket");
        request->list.level = level;
        return true;
    }
    if (scan_word(scanner, "proclist"))
        return parse_char(parser, '=', "'='") && parse_char(parser, '[', "'['") &&
               parse_proclist(parser, &request->list.written) &&
               parse_char(parser, ']', "',' or ']'");
    bool without_effect;
    return scan_switch(scanner, "verbose", &options->verbose, true) ||
           scan_switch(scanner, "warnings", &options->quiet, false) ||
           scan_switch(scanner, "respect", &options->whole_machine, false) ||
           scan_switch(scanner, "reset", &options->reset, true) ||
           scan_switch(scanner, "duplicates", &without_effect, true) ||
           parse_fail(parser, "compact, scatter, balanced, explicit, none, disabled, verbose, "
                              "respect, granularity= or proclist=");
}

// The old types `logical` and `physical` are `compact` with a fixed permutation and one number.
static void apply_type(struct request *request, int type, const int numbers[2]) {
    bool old = type == TYPE_LOGICAL || type == TYPE_PHYSICAL;
    request->options.disabled = type == TYPE_DISABLED;
    if (type != TYPE_DISABLED) request->list.form = old ? LIST_COMPACT : type;
    request->list.permute = old ? type == TYPE_PHYSICAL : numbers[0];
    request->list.offset = numbers[old ? 0 : 1];
    request->list.offset_in_cores = old;
}

bool parse_kmp_affinity(struct parser *parser, struct request *request) {
    struct scanner *scanner = &parser->scanner;
    const char *at_type = NULL;
    int type = LIST_UNSET, numbers[2] = {0}, count = 0;
    request->list.level = LEVEL_CORE;
    do {
        const char *at = parse_position(parser);
        if (scan_keyword(scanner, types, &type)) {
            if (at_type) return parse_fail_at(parser, at, "only one type");
            at_type = at;
        } else if (count < 2 && scan_integer(scanner, 0, INT_MAX, &numbers[count])) {
            count++;
        } else if (!parse_modifier(parser, request)) {
            return false;
        }
    } while (scan_char(scanner, ',') && !scan_at_end(scanner));
    if (!parse_end(parser)) return false;
    if (type == LIST_PER_THREAD && !request->list.written.count)
        return parse_fail(parser, "proclist=[...], which explicit needs");
    if (!at_type && request->list.written.count)
        return parse_fail(parser, "the type explicit, which proclist needs");
    apply_type(request, type, numbers);
    return true;
}
