// OMP_PLACES:
//
//     value    = name [":" attribute] ["(" count ")"] | places {"," places}
//     places   = place [interval] | "!" place
//     place    = "{" cpus {"," cpus} "}" | cpu
//     cpus     = cpu [interval] | "!" cpu
//     interval = ":" count [":" stride]
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "topo/parse.h"

static const struct keyword abstract_names[] = {{"threads", LEVEL_THREAD},
                                                {"cores", LEVEL_CORE},
                                                {"ll_caches", LEVEL_CACHE},
                                                {"numa_domains", LEVEL_NUMA},
                                                {"sockets", LEVEL_PACKAGE},
                                                {"dice", LEVEL_DIE},
                                                {"dies", LEVEL_DIE},
                                                {"tiles", LEVEL_CLUSTER},
                                                {"l2_caches", LEVEL_CLUSTER},
                                                {"l3_caches", LEVEL_CACHE},
                                                {"core_types", LEVEL_TYPE},
                                                {"core_effs", LEVEL_KIND},
                                                {"core_efficiencies", LEVEL_KIND},
                                                {NULL, 0}};

struct interval {
    int count, stride;
};

static bool parse_interval(struct parser *parser, struct interval *interval) {
    struct scanner *scanner = &parser->scanner;
    *interval = (struct interval){1, 1};
    if (!scan_char(scanner, ':')) return true;
    if (!parse_count(parser, &interval->count)) return false;
    return !scan_char(scanner, ':') ||
           scan_integer(scanner, -MAX_CPU_NUMBER, MAX_CPU_NUMBER, &interval->stride) ||
           parse_fail(parser, "a stride from -16383 to 16383");
}

static bool parse_cpus(struct parser *parser, struct cpu_mask *place, struct cpu_mask *excluded) {
    bool exclude = scan_char(&parser->scanner, '!');
    const char *start = parse_position(parser);
    int first;
    struct interval interval = {1, 1};
    if (!parse_cpu(parser, &first) || !(exclude || parse_interval(parser, &interval))) return false;
    int last = first + (interval.count - 1) * interval.stride;
    if (last < 0 || last > MAX_CPU_NUMBER)
        return parse_fail_at(parser, start, "an interval that stays from 0 to 16383");
    for (int i = 0; i < interval.count; i++)
        mask_add(exclude ? excluded : place, first + i * interval.stride);
    return true;
}

static bool parse_place(struct parser *parser, struct cpu_mask *place) {
    const char *start = parse_position(parser);
    if (!scan_char(&parser->scanner, '{')) {
        int cpu;
        if (*start < '0' || *start > '9') return parse_fail(parser, "a place, such as {0,1}");
        if (!parse_cpu(parser, &cpu)) return false;
        mask_add(place, cpu);
        return true;
    }
    struct cpu_mask *excluded = mask_create(MAX_CPU_NUMBER + 1);
    bool parsed;
    do parsed = parse_cpus(parser, place, excluded);
    while (parsed && scan_char(&parser->scanner, ','));
    FOR_EACH_CPU(cpu, excluded) mask_remove(place, cpu);
    free(excluded);
    if (!parsed || !parse_char(parser, '}', "',' or '}' (a range is first:count)")) return false;
    return mask_count(place) || parse_fail_at(parser, start, "a place with a CPU left in it");
}

// Each exclusion takes away one place, the earliest that matches.
static void exclude_place(struct mask_list *list, const struct cpu_mask *place) {
    for (unsigned i = 0; i < list->count; i++) {
        if (!mask_equal(list->masks[i], place)) continue;
        free(list->masks[i]);
        list->count--;
        memmove(&list->masks[i], &list->masks[i + 1], (list->count - i) * sizeof *list->masks);
        return;
    }
}

static bool parse_places(struct parser *parser, struct mask_list *list) {
    bool exclude = scan_char(&parser->scanner, '!');
    const char *start = parse_position(parser);
    struct cpu_mask *place = mask_create(MAX_CPU_NUMBER + 1);
    struct interval interval = {0};
    bool parsed = parse_place(parser, place) && (exclude || parse_interval(parser, &interval));
    if (parsed && exclude) exclude_place(list, place);
    for (int i = 0; parsed && i < interval.count; i++)
        parsed = parse_append_place(parser, start, list, place, i * interval.stride);
    free(place);
    return parsed;
}

static bool parse_abstract_name(struct parser *parser, struct list_request *list) {
    struct scanner *scanner = &parser->scanner;
    int level, count = 0;
    if (!scan_keyword(scanner, abstract_names, &level))
        return parse_fail(parser, "threads, cores, ll_caches, numa_domains, sockets or a list "
                                  "such as {0,1},{2,3}");
    list->form = LIST_ABSTRACT;
    list->level = level;
    if (level >= LEVEL_CORE && scan_char(scanner, ':') && !parse_core_filter(parser, &list->filter))
        return false;
    if (scan_char(scanner, '(')) {
        if (!scan_integer(scanner, 1, INT_MAX, &count))
            return parse_fail(parser, "a positive number of places");
        if (!parse_char(parser, ')', "')'")) return false;
    }
    list->max_places = count;
    return scan_at_end(scanner) || parse_fail(parser, count ? "the end" : "'(' or the end");
}

bool parse_omp_places(struct parser *parser, struct request *request) {
    struct list_request *list = &request->list;
    char first = scan_peek(&parser->scanner);
    if (first != '{' && first != '!' && (first < '0' || first > '9'))
        return parse_abstract_name(parser, list);
    list->form = LIST_EXPLICIT;
    list->level = LEVEL_THREAD;
    do {
        if (!parse_places(parser, &list->written)) return false;
    } while (scan_char(&parser->scanner, ','));
    if (!parse_end(parser)) return false;
    return list->written.count || parse_fail(parser, "a place that is not excluded");
}
