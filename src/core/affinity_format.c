// A field is %[[[0].]width]type, where the type is a letter or a name in braces.
#include "core/affinity_format.h"

#include <stdio.h>
#include <string.h>

#define NUMBER(letter, name) {#name, letter, false, offsetof(struct affinity_facts, name)}
#define TEXT(letter, name) {#name, letter, true, offsetof(struct affinity_facts, name)}

static const struct field {
    char name[17];
    char letter;
    bool is_text;
    uint8_t offset;
} fields[] = {
    NUMBER('t', team_num),      NUMBER('T', num_teams),      NUMBER('L', nesting_level),
    NUMBER('n', thread_num),    NUMBER('N', num_threads),    NUMBER('a', ancestor_tnum),
    NUMBER('P', process_id),    TEXT('i', native_thread_id), TEXT('H', host),
    TEXT('A', thread_affinity),
};

struct layout {
    bool zeros, right;
    size_t width;
};

struct output {
    char *buffer;
    size_t size;
    size_t length; // May pass `size`.
};

static void put(struct output *output, char character, size_t count) {
    if (output->length < output->size)
        memset(output->buffer + output->length, character,
               min_u64(count, output->size - output->length));
    output->length += count;
}

static void put_padded(struct output *output, const char *text, struct layout layout) {
    size_t padding = layout.width - min_u64(layout.width, strlen(text));
    // Zeros go after a sign, or after "0x".
    size_t prefix = !layout.zeros ? 0 : *text == '-' ? 1 : strncmp(text, "0x", 2) == 0 ? 2 : 0;
    while (prefix-- > 0) put(output, *text++, 1);
    if (layout.right) put(output, layout.zeros ? '0' : ' ', padding);
    for (; *text; text++) put(output, *text, 1);
    if (!layout.right) put(output, ' ', padding);
}

static void skip(struct text_view *text, size_t count) {
    text->start += count;
    text->length -= count;
}

static bool take(struct text_view *text, char wanted) {
    if (text->length == 0 || *text->start != wanted) return false;
    skip(text, 1);
    return true;
}

static struct layout take_layout(struct text_view *format) {
    struct layout layout = {.zeros = take(format, '0')};
    layout.right = take(format, '.');
    for (; format->length > 0 && *format->start >= '0' && *format->start <= '9'; skip(format, 1))
        layout.width = min_u64(layout.width * 10 + (*format->start - '0'), MAX_FIELD_WIDTH + 1);
    return layout;
}

// NULL for a type that is unknown or unfinished.
static const struct field *take_type(struct text_view *format) {
    bool named = take(format, '{');
    struct text_view type = {format->start, min_u64(format->length, 1)};
    if (named) {
        const char *end = memchr(format->start, '}', format->length);
        type.length = end ? (size_t)(end - format->start) : format->length;
    }
    skip(format, type.length);
    if (type.length == 0 && !named) return NULL;
    if (named && !take(format, '}')) return NULL;
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        if (named ? strlen(field->name) == type.length &&
                        memcmp(field->name, type.start, type.length) == 0
                  : field->letter == *type.start)
            return field;
    return NULL;
}

static void put_field(struct output *output, struct text_view *format,
                      const struct affinity_facts *facts) {
    struct layout layout = take_layout(format);
    const struct field *field = take_type(format);
    if (!field || layout.width > MAX_FIELD_WIDTH) {
        put_padded(output, "undefined", (struct layout){0});
        return;
    }
    const void *value = (const char *)facts + field->offset;
    char number[16];
    if (field->is_text && field->letter != 'i') layout.zeros = false;
    if (!field->is_text) snprintf(number, sizeof number, "%d", *(const int *)value);
    put_padded(output, field->is_text ? *(const char *const *)value : number, layout);
}

size_t affinity_expand(char *buffer, size_t size, struct text_view format,
                       const struct affinity_facts *facts) {
    struct output output = {buffer, size, 0};
    while (format.length > 0) {
        char character = *format.start;
        skip(&format, 1);
        if (character != '%' || take(&format, '%'))
            put(&output, character, 1);
        else
            put_field(&output, &format, facts);
    }
    return output.length;
}
