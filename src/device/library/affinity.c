// The routines that describe a thread by a format. The "host" is the device, a thread's "process"
// is its team, and its affinity is the multiprocessor that it runs on.
#include "../gpu.h"

#include <omp.h>

size_t strlen(const char *text);
int strncmp(const char *left, const char *right, size_t limit);

enum { MAX_FORMAT = 256, MAX_LINE = 512 };
// One for the whole device.
static char affinity_format[MAX_FORMAT] = "team %t of %T, thread %n of %N, multiprocessor %A";

// Counts all that is written to it, and keeps what fits.
struct text {
    char *buffer;
    size_t size, length;
};

static void append(struct text *text, char character, size_t times) {
    for (; times; times--, text->length++)
        if (text->length + 1 < text->size) text->buffer[text->length] = character;
}

static void append_string(struct text *text, const char *string) {
    while (*string) append(text, *string++, 1);
}

static size_t finish(struct text *text) {
    if (text->size) text->buffer[MIN(text->length, text->size - 1)] = '\0';
    return text->length;
}

// X(short name, long name, value)
#define FIELDS(X)                                                                                  \
    X('t', "team_num", omp_get_team_num())                                                         \
    X('T', "num_teams", omp_get_num_teams())                                                       \
    X('L', "nesting_level", omp_get_level())                                                       \
    X('n', "thread_num", omp_get_thread_num())                                                     \
    X('N', "num_threads", omp_get_num_threads())                                                   \
    X('a', "ancestor_tnum", omp_get_ancestor_thread_num(omp_get_level() - 1))                      \
    X('H', "host", omp_get_device_num())                                                           \
    X('P', "process_id", (int)block_in_grid())                                                     \
    X('i', "native_thread_id", (int)thread_in_block())                                             \
    X('A', "thread_affinity", __nvvm_read_ptx_sreg_smid())

// `name` is `length` characters: one, or a long name without its braces.
static bool field_value(const char *name, size_t length, int *value) {
#define MATCH(letter, word, expression)                                                            \
    if (length == 1 ? *name == (letter)                                                            \
                    : length == sizeof(word) - 1 && strncmp(name, word, length) == 0)              \
        return *value = (expression), true;
    FIELDS(MATCH)
    return false;
}

struct layout {
    bool zeros, right;
    size_t width;
};

static void append_number(struct text *text, int value, struct layout layout) {
    char digits[12] = {0}, *first = &digits[sizeof digits - 1];
    int rest = value < 0 ? -value : value;
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    size_t length = strlen(first) + (value < 0), padding = layout.width - MIN(layout.width, length);
    if (layout.right && !layout.zeros) append(text, ' ', padding);
    append(text, '-', value < 0);
    if (layout.right && layout.zeros) append(text, '0', padding);
    append_string(text, first);
    if (!layout.right) append(text, ' ', padding);
}

// `at` follows a percent sign. Returns what follows the field.
static const char *append_field(struct text *text, const char *at) {
    struct layout layout = {0};
    at += layout.zeros = *at == '0';
    at += layout.right = *at == '.';
    for (; *at >= '0' && *at <= '9'; at++)
        layout.width = MIN(layout.width * 10 + (*at - '0'), MAX_LINE);
    bool braced = *at == '{';
    at += braced;
    size_t length = *at != '\0';
    while (braced && at[length] && at[length] != '}') length++;
    int value;
    if (field_value(at, length, &value))
        append_number(text, value, layout);
    else
        append_string(text, *at == '%' ? "%" : "undefined");
    return at + length + (braced && at[length] == '}');
}

size_t omp_capture_affinity(char *buffer, size_t size, const char *format) {
    struct text text = {buffer, buffer ? size : 0, 0};
    for (const char *at = format && *format ? format : affinity_format; *at;) {
        if (*at == '%')
            at = append_field(&text, at + 1);
        else
            append(&text, *at++, 1);
    }
    return finish(&text);
}

void omp_display_affinity(const char *format) {
    char line[MAX_LINE];
    omp_capture_affinity(line, sizeof line, format);
    driver_printf("%s\n", &(char *){line});
}

size_t omp_get_affinity_format(char *buffer, size_t size) {
    struct text text = {buffer, buffer ? size : 0, 0};
    append_string(&text, affinity_format);
    return finish(&text);
}

void omp_set_affinity_format(const char *format) {
    if (strlen(format) >= MAX_FORMAT)
        fail("an affinity format on the device may have at most %lld characters", MAX_FORMAT - 1);
    struct text text = {affinity_format, MAX_FORMAT, 0};
    append_string(&text, format);
    finish(&text);
}
