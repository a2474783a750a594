// Tokens, and the refusal of a wrong one.
#include <stdarg.h>
#include <stdio.h>

#include "vgpu/ptx/parser.h"

void refuse(struct parser *parser, const char *format, ...) {
    char *text = parser->error->text;
    size_t size = sizeof parser->error->text;
    uint32_t line = parser->position.ptx_line;
    int used = parser->unit ? snprintf(text, size, "line %u of PTX input %u: ", line, parser->unit)
                            : snprintf(text, size, "line %u of the PTX: ", line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++)
        if (*c < ' ' || *c > '~') *c = '?';
    longjmp(parser->failure, 1);
}

void refuse_token(struct parser *parser, const char *expected) {
    parser->position.ptx_line = parser->token.line;
    if (parser->token.kind == TOKEN_END) refuse(parser, "expected %s before the end", expected);
    refuse(parser, "expected %s, not '%.*s'", expected, QUOTE(parser->token));
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_name_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static void skip_space(struct parser *parser) {
    for (;;) {
        const char *at = parser->at;
        const char *end = at + 1;
        if (at[0] == '/' && at[1] == '/') {
            end = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            end = strstr(at + 2, "*/");
            if (!end) refuse(parser, "a comment has no end");
            end += 2;
        } else if (*at != ' ' && (*at < '\t' || *at > '\r')) {
            return;
        }
        for (; at < end; at++) parser->line += *at == '\n';
        parser->at = end;
    }
}

// A directive ends at the next dot; a mnemonic or %tid.x goes on through dots and "::".
static const char *end_of_word(const char *start) {
    const char *at = start + 1;
    for (;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_name_character(*at) && (*at != '.' || *start == '.'))
            return at;
    }
}

static const char *end_of_number(const char *start) {
    bool is_decimal = is_digit(start[1]) || strchr(".eE", start[1]);
    const char *at = start + 1;
    while (is_name_character(*at) || *at == '.' ||
           (is_decimal && (*at == '+' || *at == '-') && (at[-1] == 'e' || at[-1] == 'E')))
        at++;
    return at;
}

static const char *end_of_string(struct parser *parser, const char *start) {
    const char *at = start + 1;
    for (; *at != '"'; at++) {
        if (*at == '\\') at++;
        if (!*at || *at == '\n') refuse(parser, "a string has no end");
    }
    return at + 1;
}

struct token take_token(struct parser *parser) {
    struct token taken = parser->token;
    parser->position.ptx_line = taken.line;
    skip_space(parser);
    const char *start = parser->at;
    struct token *next = &parser->token;
    *next = (struct token){.kind = TOKEN_END, .text = start, .line = parser->line};
    if (is_digit(*start)) {
        next->kind = TOKEN_NUMBER;
        parser->at = end_of_number(start);
    } else if (is_name_character(*start) || *start == '%' || *start == '.') {
        next->kind = TOKEN_WORD;
        parser->at = end_of_word(start);
    } else if (*start == '"') {
        next->kind = TOKEN_STRING;
        parser->at = end_of_string(parser, start);
    } else if (*start) {
        next->kind = TOKEN_MARK;
        parser->at++;
    }
    if (parser->at - start > 1 << 20) refuse(parser, "a word is longer than a megabyte");
    next->length = (int)(parser->at - start);
    return taken;
}

void rewind_to(struct parser *parser, struct token token) {
    parser->token = token;
    parser->at = token.text + token.length;
    parser->line = token.line;
}

bool token_is(struct token token, const char *text) {
    return token.text[0] == text[0] && !strncmp(token.text, text, token.length) &&
           !text[token.length];
}

bool tokens_equal(struct token a, struct token b) {
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

uint32_t token_hash(struct token token) {
    uint32_t hash = 0;
    for (int i = 0; i < token.length; i++) hash = hash * 31 + (unsigned char)token.text[i];
    return hash;
}

bool accept(struct parser *parser, const char *text) {
    if (!token_is(parser->token, text)) return false;
    take_token(parser);
    return true;
}

void expect(struct parser *parser, const char *text) {
    if (accept(parser, text)) return;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    refuse_token(parser, quoted);
}

bool at_name(const struct parser *parser) {
    return parser->token.kind == TOKEN_WORD && parser->token.text[0] != '.';
}

struct token expect_name(struct parser *parser) {
    if (!at_name(parser)) refuse_token(parser, "a name");
    return take_token(parser);
}
