#include "topo/request.h"

#include <stdlib.h>

#include "base/message.h"
#include "config/text.h"
#include "topo/parse.h"

void request_free(struct request *request) {
    struct mask_list *written = &request->list.written;
    for (unsigned i = 0; i < written->count; i++) free(written->masks[i]);
    free(written->masks);
    *request = (struct request){0};
}

// What one setting asks for: nothing when it is unset or has a fault.
static struct request read_setting(const char *name, const char *value,
                                   bool (*parse)(struct parser *, struct request *)) {
    struct request request = {.list.setting = name};
    struct parser parser = {.scanner = {value}};
    if (value && !parse(&parser, &request)) {
        warn_bad_setting(name, value, parser.scanner.at, parser.expected);
        request_free(&request);
    }
    return request;
}

struct request request_read(const struct settings *values) {
    // In order of precedence: libomp puts the first above the second, libgomp the second above the
    // third.
    struct request lists[] = {
        read_setting("KMP_AFFINITY", values->kmp_affinity, parse_kmp_affinity),
        read_setting("OMP_PLACES", values->places, parse_omp_places),
        read_setting("GOMP_CPU_AFFINITY", values->cpu_affinity, parse_gomp_cpu_affinity)};
    struct request request = read_setting("KMP_HW_SUBSET", values->hw_subset, parse_kmp_hw_subset);
    request.options = lists[0].options;
    request.bind = values->bind[0] != BIND_FALSE && !request.options.disabled;
    request.bind_given = values->bind_given;
    for (struct request *other = lists; other < lists + COUNT_OF(lists); other++) {
        if (other->list.form != LIST_UNSET && request.list.form == LIST_UNSET) {
            request.list = other->list;
            continue;
        }
        if (other->list.form != LIST_UNSET && !request.options.quiet)
            warn_user("%s is ignored because %s is set", other->list.setting, request.list.setting);
        request_free(other);
    }
    return request;
}
