#include "offload/origin.h"

#include <stdio.h>
#include <string.h>

struct field {
    const char *start;
    int length; // 0 when the program does not say.
};

// One of the fields of ";first;second;...", counted from 0.
static struct field field_of(const char *text, int index) {
    for (int i = 0; text && i <= index; i++) {
        text = strchr(text, ';');
        if (text) text++;
    }
    if (!text || strncmp(text, "unknown;", strlen("unknown;")) == 0) return (struct field){"", 0};
    return (struct field){text, (int)strcspn(text, ";")};
}

struct phrase describe_place(const struct origin *origin) {
    struct phrase phrase = {""};
    const char *text = origin->location ? origin->location->text : NULL;
    struct field file = field_of(text, 0), line = field_of(text, 2);
    if (file.length > 0)
        snprintf(phrase.text, sizeof phrase.text, " at %.*s:%.*s", file.length, file.start,
                 line.length, line.start);
    return phrase;
}

struct phrase describe_storage(const char *name, const void *host, size_t size) {
    struct phrase phrase;
    struct field expression =
        name && *name != ';' ? (struct field){name, (int)strlen(name)} : field_of(name, 0);
    if (expression.length > 0)
        snprintf(phrase.text, sizeof phrase.text, "%.*s (%zu bytes at %p)", expression.length,
                 expression.start, size, host);
    else
        snprintf(phrase.text, sizeof phrase.text, "%zu bytes at %p", size, host);
    return phrase;
}

// The name is __omp_offloading_DEVICE_FILE_FUNCTION_lLINE, with two hexadecimal numbers.
struct phrase describe_kernel(const char *name) {
    struct phrase phrase;
    int prefix = 0;
    (void)sscanf(name, "__omp_offloading_%*[0-9a-f]_%*[0-9a-f]_%n", &prefix);
    const char *function = name + prefix, *line = NULL;
    for (const char *at = function; (at = strstr(at, "_l")); at++) line = at;
    if (prefix > 0 && line)
        snprintf(phrase.text, sizeof phrase.text, "%.*s, line %.*s", (int)(line - function),
                 function, (int)strspn(line + 2, "0123456789"), line + 2);
    else
        snprintf(phrase.text, sizeof phrase.text, "%s", name);
    return phrase;
}
