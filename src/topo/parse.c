#include "topo/parse.h"

#include <limits.h>

#include "base/alloc.h"

bool parse_fail(struct parser *parser, const char *expected) {
    return parse_fail_at(parser, parse_position(parser), expected);
}

bool parse_fail_at(struct parser *parser, const char *at, const char *expected) {
    parser->scanner.at = at;
    parser->expected = expected;
    return false;
}

const char *parse_position(struct parser *parser) {
    scan_peek(&parser->scanner);
    return parser->scanner.at;
}

bool parse_char(struct parser *parser, char wanted, const char *expected) {
    return scan_char(&parser->scanner, wanted) || parse_fail(parser, expected);
}

bool parse_end(struct parser *parser) {
    return scan_at_end(&parser->scanner) || parse_fail(parser, "',' or the end");
}

bool parse_cpu(struct parser *parser, int *cpu) {
    return scan_integer(&parser->scanner, 0, MAX_CPU_NUMBER, cpu) ||
           parse_fail(parser, "a CPU number from 0 to 16383");
}

bool parse_count(struct parser *parser, int *count) {
    return scan_integer(&parser->scanner, 1, MAX_CPU_NUMBER + 1, count) ||
           parse_fail(parser, "a count from 1 to 16384");
}

bool parse_core_filter(struct parser *parser, struct core_filter *filter) {
    struct scanner *scanner = &parser->scanner;
    if (scan_prefix(scanner, "eff")) {
        filter->by = BY_EFFICIENCY;
        return scan_integer(scanner, 0, INT_MAX, &filter->value) ||
               parse_fail(parser, "the number of a kind of core, as in eff0");
    }
    bool atom = scan_prefix(scanner, "intel_atom");
    *filter = (struct core_filter){BY_TYPE, atom ? CORE_EFFICIENCY : CORE_PERFORMANCE};
    return atom || scan_prefix(scanner, "intel_core") ||
           parse_fail(parser, "intel_core, intel_atom or effN");
}

bool parse_append_place(struct parser *parser, const char *at, struct mask_list *list,
                        const struct cpu_mask *mask, int shift) {
    if (list->count == MAX_PLACES) return parse_fail_at(parser, at, "at most 8192 places");
    int highest = 0;
    FOR_EACH_CPU(cpu, mask) {
        highest = cpu + shift;
        if (highest < 0 || highest > MAX_CPU_NUMBER)
            return parse_fail_at(parser, at, "places whose CPUs stay from 0 to 16383");
    }
    struct cpu_mask *place = mask_create(highest + 1);
    FOR_EACH_CPU(cpu, mask) mask_add(place, cpu + shift);
    if (!(list->count & (list->count - 1))) // It doubles at each power of two.
        list->masks = reallocate(list->masks, 2 * list->count + 1, sizeof *list->masks, "places");
    list->masks[list->count++] = place;
    return true;
}
