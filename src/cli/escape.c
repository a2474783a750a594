#include "cli/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

int utf8_sequence_length(const unsigned char *text) {
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0xc0 || text[0] >= 0xf8) return 0;
    int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least_code[length] || code > 0x10ffff || reserved ? 0 : length;
}

static void write_escaped(FILE *out, const char *text, void write_ascii(FILE *, int)) {
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int length = utf8_sequence_length(next);
        if (length)
            fwrite(next, 1, length, out);
        else if (*next < 0x80)
            write_ascii(out, *next);
        else
            fputs(REPLACEMENT_CHARACTER, out);
        next += length ? length : 1;
    }
}

static void write_json_ascii(FILE *out, int character) {
    if (character == '"' || character == '\\')
        fprintf(out, "\\%c", character);
    else if (character < ' ' || character == '<')
        fprintf(out, "\\u%04x", character);
    else
        fputc(character, out);
}

static void write_markup_ascii(FILE *out, int character) {
    if (strchr("<>&\"'\t\n\r", character))
        fprintf(out, "&#%d;", character);
    else if (character < ' ')
        fputs(REPLACEMENT_CHARACTER, out);
    else
        fputc(character, out);
}

void write_json_string(FILE *out, const char *text) {
    fputc('"', out);
    write_escaped(out, text, write_json_ascii);
    fputc('"', out);
}

void write_markup_text(FILE *out, const char *text) {
    write_escaped(out, text, write_markup_ascii);
}
