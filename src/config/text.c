#include "config/text.h"

#include <stdio.h>
#include <string.h>

#include "base/message.h"

size_t text_space_length(const char *text) {
    if (*text == ' ' || (*text >= '\t' && *text <= '\r')) return 1;
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static void trim_space(char *text) {
    const char *first = NULL, *end = NULL;
    for (const char *at = text; *at;) {
        size_t space = text_space_length(at);
        if (!space && !first) first = at;
        if (!space) end = at + 1;
        at += space ? space : 1;
    }
    size_t length = first ? (size_t)(end - first) : 0;
    if (first) memmove(text, first, length);
    text[length] = '\0';
}

void text_trim(char *text) {
    trim_space(text);
    if (*text != '"' && *text != '\'') return;
    char *closing = strchr(text + 1, *text);
    if (!closing || closing[1]) return;
    *text = *closing = ' ';
    trim_space(text);
}

struct excerpt text_excerpt(const char *text) {
    struct excerpt excerpt = {""};
    char *out = excerpt.text;
    const char *limit = out + sizeof excerpt.text - sizeof "\\xff...";
    for (; *text && out <= limit; text++) {
        unsigned char byte = (unsigned char)*text;
        out += snprintf(out, sizeof "\\xff", byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (*text) memcpy(out, "...", sizeof "...");
    return excerpt;
}

void warn_bad_setting(const char *name, const char *value, const char *wrong,
                      const char *expected) {
    char where[sizeof(struct excerpt) + 64] = "";
    if (wrong && wrong != value && *wrong)
        snprintf(where, sizeof where, "at character %td (\"%s\"), ", wrong - value + 1,
                 text_excerpt(wrong).text);
    else if (wrong && wrong != value)
        snprintf(where, sizeof where, "at its end (character %td), ", wrong - value + 1);
    warn_user("%s=\"%s\" is ignored: %sexpected %s", name, text_excerpt(value).text, where,
              expected);
}
