// KMP_HW_SUBSET:
//
//     value = [":"] item {("," | "x" | "&") item}
//     item  = [count | "*"] unit {"@" offset | ":" attribute}
#include <limits.h>

#include "topo/parse.h"

// An "x" may follow a unit directly, so these match as prefixes, the longer ones first.
static const struct keyword units[] = {{"socket", LEVEL_PACKAGE},
                                       {"package", LEVEL_PACKAGE},
                                       {"die", LEVEL_DIE},
                                       {"dice", LEVEL_DIE},
                                       {"numa_domain", LEVEL_NUMA},
                                       {"numa", LEVEL_NUMA},
                                       {"node", LEVEL_NUMA},
                                       {"ll_cache", LEVEL_CACHE},
                                       {"l3_cache", LEVEL_CACHE},
                                       {"l3", LEVEL_CACHE},
                                       {"l2_cache", LEVEL_CLUSTER},
                                       {"l2", LEVEL_CLUSTER},
                                       {"tile", LEVEL_CLUSTER},
                                       {"core", LEVEL_CORE},
                                       {"thread", LEVEL_THREAD},
                                       {"s", LEVEL_PACKAGE},
                                       {"d", LEVEL_DIE},
                                       {"n", LEVEL_NUMA},
                                       {"c", LEVEL_CORE},
                                       {"t", LEVEL_THREAD},
                                       {NULL, 0}};

static bool parse_unit(struct parser *parser, enum level *level) {
    for (const struct keyword *unit = units; unit->name; unit++) {
        if (!scan_prefix(&parser->scanner, unit->name)) continue;
        if (unit->name[1]) scan_char(&parser->scanner, 's');
        *level = unit->value;
        return true;
    }
    return parse_fail(parser, "a count and a unit (s, d, n, l3, l2, c or t), as in 2s,4c,1t");
}

static bool parse_item(struct parser *parser, struct subset_item *item) {
    struct scanner *scanner = &parser->scanner;
    int count = 0, offset = 0;
    char first = scan_peek(scanner);
    if (first < '0' || first > '9')
        scan_char(scanner, '*');
    else if (!parse_count(parser, &count))
        return false;
    if (!parse_unit(parser, &item->level)) return false;
    for (;;) {
        if (scan_char(scanner, '@')) {
            if (!scan_integer(scanner, 0, INT_MAX, &offset)) return parse_fail(parser, "an offset");
        } else if (item->level == LEVEL_CORE && scan_char(scanner, ':')) {
            if (!parse_core_filter(parser, &item->filter)) return false;
        } else {
            break;
        }
    }
    item->count = count;
    item->offset = offset;
    return true;
}

// Only cores may appear twice, and then with different attributes.
static bool repeats(const struct subset_request *subset, const struct subset_item *item) {
    for (const struct subset_item *other = subset->items; other < item; other++) {
        bool apart = item->filter.by != ANY_CORE && item->filter.by == other->filter.by &&
                     item->filter.value != other->filter.value;
        if (other->level == item->level && !apart) return true;
    }
    return false;
}

bool parse_kmp_hw_subset(struct parser *parser, struct request *request) {
    struct scanner *scanner = &parser->scanner;
    struct subset_request *subset = &request->subset;
    subset->absolute = scan_char(scanner, ':');
    do {
        const char *start = parse_position(parser);
        if (subset->num_items == MAX_SUBSET_ITEMS) return parse_fail(parser, "at most 16 items");
        struct subset_item *item = &subset->items[subset->num_items++];
        if (!parse_item(parser, item)) return false;
        if (repeats(subset, item)) return parse_fail_at(parser, start, "each unit only once");
    } while (scan_char(scanner, ',') || scan_char(scanner, 'x') || scan_char(scanner, '&'));
    return parse_end(parser);
}
