#include "config/values.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "os/cpus.h"

#define FIELD_OF(type, values, setting) (*(type *)((char *)(values) + (setting)->offset))
#define READER(name)                                                                               \
    static bool name(UNUSED const struct setting *setting, struct scanner *scanner,                \
                     struct settings *into)
#define SHOWER(name)                                                                               \
    static const char *name(UNUSED const struct setting *setting, const struct settings *from,     \
                            UNUSED struct phrase *room)

// Adds to the phrase, which starts empty, and returns its text.
__attribute__((format(printf, 2, 3))) static const char *append(struct phrase *room,
                                                                const char *format, ...) {
    size_t used = strlen(room->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room->text + used, sizeof room->text - used, format, arguments);
    va_end(arguments);
    return room->text;
}

const char *setting_accepts(const struct setting *setting, struct phrase *room) {
    if (setting->accepted) return setting->accepted;
    if (!setting->type) return "anything";
    if (setting->type->accepted) return setting->type->accepted;
    if (setting->flags & SETTING_CAPPED) return append(room, "an integer from %d up", setting->min);
    if (!setting->keywords)
        return append(room, "an integer from %d to %d", setting->min, setting->max);
    for (const struct keyword *keyword = setting->keywords; keyword->name; keyword++)
        append(room, "%s%s", !*room->text ? "" : keyword[1].name ? ", " : " or ", keyword->name);
    return room->text;
}

// Switches, keywords, integers and text.

READER(read_switch) {
    int on;
    if (!(setting->keywords && scan_keyword(scanner, setting->keywords, &on)) &&
        !scan_keyword(scanner, truths, &on))
        return false;
    FIELD_OF(bool, into, setting) = on;
    return true;
}

SHOWER(show_switch) {
    return keyword_name(setting->keywords ? setting->keywords : truths,
                        FIELD_OF(bool, from, setting));
}

// Where "true" is a keyword, so are its other spellings.
READER(read_keyword) {
    int *field = &FIELD_OF(int, into, setting), on;
    if (scan_keyword(scanner, setting->keywords, field)) return true;
    struct scanner ahead = *scanner;
    if (!scan_keyword(&ahead, truths, &on) ||
        !scan_keyword(&(struct scanner){keyword_name(truths, on)}, setting->keywords, field))
        return false;
    *scanner = ahead;
    return true;
}

SHOWER(show_keyword) { return keyword_name(setting->keywords, FIELD_OF(int, from, setting)); }

READER(read_integer) {
    int *field = &FIELD_OF(int, into, setting);
    if (scan_integer(scanner, setting->min, setting->max, field)) return true;
    struct scanner ahead = *scanner;
    uint64_t number;
    if (!(setting->flags & SETTING_CAPPED) || !scan_number(&ahead, &number) ||
        number < (uint64_t)setting->max)
        return false;
    *scanner = ahead;
    *field = setting->max;
    return true;
}

SHOWER(show_integer) { return append(room, "%d", FIELD_OF(int, from, setting)); }

READER(read_text) {
    FIELD_OF(const char *, into, setting) = scanner->at;
    scanner->at += strlen(scanner->at);
    return true;
}

SHOWER(show_text) {
    const char *text = FIELD_OF(const char *, from, setting);
    if (text) return text;
    return setting->flags & SETTING_SHOWS_DEFAULT ? setting->fallback : "";
}

const struct value_type switch_value = {read_switch, show_switch, "true or false"};
const struct value_type keyword_value = {read_keyword, show_keyword, NULL};
const struct value_type integer_value = {read_integer, show_integer, NULL};
const struct value_type text_value = {read_text, show_text, "any text"};

// Teams. A list with a value for an inner level turns nesting on.

READER(read_num_threads) {
    unsigned levels = 0;
    do {
        int size;
        if (levels == MAX_LIST_LEVELS || !scan_integer(scanner, 1, MAX_THREADS, &size))
            return false;
        into->num_threads[levels++] = (unsigned)size;
    } while (scan_char(scanner, ','));
    into->num_threads_levels = levels;
    if (levels > 1) into->max_active_levels = MAX_ACTIVE_LEVELS;
    return true;
}

SHOWER(show_num_threads) {
    for (unsigned level = 0; level < from->num_threads_levels; level++)
        append(room, "%s%u", level ? "," : "", from->num_threads[level]);
    // What a subset leaves is known only to the topology.
    if (from->num_threads_levels || from->hw_subset) return room->text;
    unsigned cpus = cpus_allowed(), quota = cpus_quota();
    return append(room, "%u", quota && quota < cpus ? quota : cpus);
}

READER(read_nested) {
    int on;
    if (!scan_keyword(scanner, truths, &on)) return false;
    into->max_active_levels = on ? MAX_ACTIVE_LEVELS : 1;
    return true;
}

SHOWER(show_nested) { return keyword_name(truths, from->max_active_levels > 1); }

SHOWER(show_thread_limit) {
    return append(room, "%u", from->thread_limit ? from->thread_limit : INT_MAX);
}

_Static_assert(MAX_THREADS == 32767 && MAX_LIST_LEVELS == 16, "the phrases state these limits");
const struct value_type num_threads_value = {
    read_num_threads, show_num_threads,
    "an integer from 1 to 32767, or up to 16 of them separated by commas"};
const struct value_type nested_value = {read_nested, show_nested, "true or false"};
const struct value_type thread_limit_value = {read_integer, show_thread_limit, NULL};

// Sizes. In each field the default is a value that stands for "unset".

static bool read_bytes(const struct setting *setting, struct scanner *scanner,
                       struct settings *into, uint64_t unit, uint64_t least) {
    struct scanner ahead = *scanner;
    uint64_t bytes;
    if (!scan_size(&ahead, unit, &bytes)) return false;
    if (scan_at_end(&ahead) && (bytes < least || bytes > UINT64_C(1) << 40)) return false;
    *scanner = ahead;
    FIELD_OF(size_t, into, setting) = bytes;
    return true;
}

READER(read_size) { return read_bytes(setting, scanner, into, 1, 0); }
READER(read_stack) { return read_bytes(setting, scanner, into, (uint64_t)setting->min, 16 << 10); }

SHOWER(show_size) {
    size_t size = FIELD_OF(size_t, from, setting);
    if (size == FIELD_OF(size_t, &default_settings, setting)) return "";
    const char *unit = "BKMGT";
    for (; size && size % 1024 == 0 && unit[1]; size /= 1024) unit++;
    return append(room, "%zu%c", size, *unit);
}

const struct value_type size_value = {read_size, show_size,
                                      "a size up to 1T: bytes, or an integer and K, M, G or T"};
const struct value_type stack_value = {read_stack, show_size,
                                       "a size from 16K to 1T: an integer and B, K, M, G or T"};

// Waiting.

enum { NS_PER_SPIN = 10 };

READER(read_library) {
    if (!read_keyword(setting, scanner, into)) return false;
    if (into->library == LIBRARY_TURNAROUND) into->spin_ns = SPIN_FOREVER;
    if (into->library == LIBRARY_SERIAL) into->num_threads[0] = into->num_threads_levels = 1;
    return true;
}

READER(read_wait_policy) {
    int active;
    if (!scan_keyword(scanner, setting->keywords, &active)) return false;
    into->spin_ns = active ? SPIN_FOREVER : 0;
    into->passive = !active;
    return true;
}

SHOWER(show_wait_policy) { return keyword_name(setting->keywords, from->spin_ns == SPIN_FOREVER); }

// A number with one of `units`, or else in `unit`s, each worth `scale` nanoseconds.
static bool scan_spin_time(struct scanner *scanner, const struct keyword units[], int unit,
                           int scale, int64_t *ns) {
    *ns = SPIN_FOREVER;
    if (scan_word(scanner, "infinite") || scan_word(scanner, "infinity")) return true;
    uint64_t count;
    if (!scan_number(scanner, &count)) return false;
    scan_keyword(scanner, units, &unit);
    if (__builtin_mul_overflow(count, (int64_t)unit * scale, ns)) *ns = SPIN_FOREVER;
    return true;
}

static const char *show_spin_time(int64_t ns, int scale, const char *unit, struct phrase *room) {
    if (ns == SPIN_ADAPTIVE) return "";
    return ns == SPIN_FOREVER ? "infinite" : append(room, "%" PRId64 "%s", ns / scale, unit);
}

READER(read_spin_count) {
    static const struct keyword factors[] = {
        {"k", 1000}, {"M", 1000 * 1000}, {"G", 1000 * 1000 * 1000}, {NULL, 0}};
    if (!scan_spin_time(scanner, factors, 1, NS_PER_SPIN, &into->spin_ns)) return false;
    // A trillion rounds take hours.
    if (scan_word(scanner, "T") && into->spin_ns) into->spin_ns = SPIN_FOREVER;
    return true;
}

SHOWER(show_spin_count) { return show_spin_time(from->spin_ns, NS_PER_SPIN, "", room); }

READER(read_block_time) {
    static const struct keyword units[] = {
        {"us", MICROSECOND}, {"ms", MILLISECOND}, {"s", SECOND}, {NULL, 0}};
    return scan_spin_time(scanner, units, MILLISECOND, 1, &into->spin_ns);
}

SHOWER(show_block_time) {
    return from->spin_ns % MILLISECOND ? show_spin_time(from->spin_ns, MICROSECOND, "us", room)
                                       : show_spin_time(from->spin_ns, MILLISECOND, "ms", room);
}

// One tree carries both the gather and the release, so the release's pattern is only checked.
READER(read_barrier_pattern) {
    int release;
    return read_keyword(setting, scanner, into) &&
           (!scan_char(scanner, ',') || scan_keyword(scanner, setting->keywords, &release));
}

const struct value_type library_value = {read_library, show_keyword, NULL};
READER(read_reduction_method) {
    int by_tree;
    if (!scan_keyword(scanner, setting->keywords, &by_tree)) return false;
    into->deterministic_reduction = by_tree;
    into->direct_reduction = !by_tree;
    return true;
}

SHOWER(show_reduction_method) {
    if (!from->deterministic_reduction && !from->direct_reduction) return "";
    return keyword_name(setting->keywords, from->deterministic_reduction);
}

const struct value_type reduction_method_value = {read_reduction_method, show_reduction_method,
                                                  NULL};
const struct value_type wait_policy_value = {read_wait_policy, show_wait_policy, NULL};
const struct value_type spin_count_value = {
    read_spin_count, show_spin_count, "infinite, or an integer with an optional k, M, G or T"};
const struct value_type block_time_value = {read_block_time, show_block_time,
                                            "infinite, or an integer with an optional us, ms or s"};
const struct value_type barrier_pattern_value = {
    read_barrier_pattern, show_keyword,
    "linear, tree, hyper, hierarchical or dist, or two of them separated by a comma"};

// Binding. The lists of places and CPUs are parsed with the topology; here they turn binding on.

static void set_binding(struct settings *into, bool on) {
    into->bind[0] = on ? BIND_TRUE : BIND_FALSE;
    into->bind_levels = 1;
    into->bind_refused = !on;
    into->bind_given = false;
}

READER(read_binding_text) {
    set_binding(into, true);
    return read_text(setting, scanner, into);
}

READER(read_kmp_affinity) {
    static const struct keyword types[] = {{"compact", 1},  {"scatter", 1},  {"balanced", 1},
                                           {"explicit", 1}, {"logical", 1},  {"physical", 1},
                                           {"none", 0},     {"disabled", 0}, {NULL, 0}};
    struct scanner item = *scanner;
    do {
        int binds;
        if (scan_keyword(&item, types, &binds)) set_binding(into, binds);
        item.at += strcspn(item.at, ",");
    } while (scan_char(&item, ','));
    return read_text(setting, scanner, into);
}

static const struct keyword bind_policies[] = {{"primary", BIND_PRIMARY},
                                               {"master", BIND_PRIMARY},
                                               {"close", BIND_CLOSE},
                                               {"spread", BIND_SPREAD},
                                               {NULL, 0}};

READER(read_proc_bind) {
    int policy;
    if (scan_keyword(scanner, truths, &policy)) {
        set_binding(into, policy);
        into->bind_given = true;
        return true;
    }
    unsigned levels = 0;
    do {
        if (levels == MAX_LIST_LEVELS || !scan_keyword(scanner, bind_policies, &policy))
            return false;
        into->bind[levels++] = (enum bind_policy)policy;
    } while (scan_char(scanner, ','));
    into->bind_levels = levels;
    into->bind_refused = false;
    into->bind_given = true;
    if (levels > 1) into->max_active_levels = MAX_ACTIVE_LEVELS;
    return true;
}

SHOWER(show_proc_bind) {
    if (from->bind[0] <= BIND_TRUE) return keyword_name(truths, (int)from->bind[0]);
    for (unsigned level = 0; level < from->bind_levels; level++)
        append(room, "%s%s", level ? "," : "", keyword_name(bind_policies, (int)from->bind[level]));
    return room->text;
}

const struct value_type binding_text_value = {read_binding_text, show_text, NULL};
const struct value_type kmp_affinity_value = {read_kmp_affinity, show_text, NULL};
const struct value_type proc_bind_value = {
    read_proc_bind, show_proc_bind,
    "true, false, or up to 16 of primary, close and spread separated by commas"};

// Loops. The last two names are libomp's own.

static const struct keyword schedules[] = {{"static", SCHEDULE_STATIC},
                                           {"dynamic", SCHEDULE_DYNAMIC},
                                           {"guided", SCHEDULE_GUIDED},
                                           {"auto", SCHEDULE_AUTO},
                                           {"static_steal", SCHEDULE_DYNAMIC},
                                           {"trapezoidal", SCHEDULE_GUIDED},
                                           {NULL, 0}};

READER(read_schedule) {
    static const struct keyword modifiers[] = {{"monotonic", 1}, {"nonmonotonic", 0}, {NULL, 0}};
    int monotonic = 0, kind, chunk = 0;
    if (scan_keyword(scanner, modifiers, &monotonic) && !scan_char(scanner, ':')) return false;
    if (!scan_keyword(scanner, schedules, &kind)) return false;
    if (scan_char(scanner, ',') && !scan_integer(scanner, 0, INT_MAX, &chunk)) return false;
    into->schedule = (enum schedule_kind)kind;
    into->schedule_monotonic = monotonic;
    into->schedule_chunk = chunk;
    return true;
}

SHOWER(show_schedule) {
    append(room, "%s%s", from->schedule_monotonic ? "monotonic:" : "",
           keyword_name(schedules, (int)from->schedule));
    return from->schedule_chunk ? append(room, ",%d", from->schedule_chunk) : room->text;
}

const struct value_type schedule_value = {
    read_schedule, show_schedule,
    "[monotonic: or nonmonotonic:]KIND[,CHUNK], where KIND is static, dynamic, guided or auto and "
    "CHUNK is an integer up to 2147483647"};

// KMP_SCHEDULE: pairs of a kind and its form, separated by semicolons.
static const struct keyword static_forms[] = {{"balanced", 0}, {"greedy", 1}, {NULL, 0}};

READER(read_schedule_variants) {
    static const struct keyword guided_forms[] = {{"iterative", 0}, {"analytical", 1}, {NULL, 0}};
    do {
        bool is_static = scan_word(scanner, "static");
        int form;
        if ((!is_static && !scan_word(scanner, "guided")) || !scan_char(scanner, ',') ||
            !scan_keyword(scanner, is_static ? static_forms : guided_forms, &form))
            return false;
        if (is_static) into->greedy_static = form;
    } while (scan_char(scanner, ';') && !scan_at_end(scanner));
    return true;
}

SHOWER(show_schedule_variants) {
    return append(room, "static,%s", keyword_name(static_forms, from->greedy_static));
}

const struct value_type schedule_variants_value = {
    read_schedule_variants, show_schedule_variants,
    "static,balanced or static,greedy, and guided,iterative or guided,analytical, separated by a "
    "semicolon"};

// Devices.

READER(read_default_device) {
    into->default_device_given = true;
    return read_integer(setting, scanner, into);
}

const struct value_type default_device_value = {read_default_device, show_integer, NULL};
