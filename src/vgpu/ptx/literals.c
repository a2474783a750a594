// Numbers as PTX writes them, and as values of a type.
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "vgpu/isa/number.h"
#include "vgpu/ptx/parser.h"

static uint64_t read_digits(struct parser *parser, struct token token, int skip, int base) {
    const char *end = token.text + token.length;
    if (end[-1] == 'U') end--;
    char *stop;
    errno = 0;
    uint64_t value = strtoull(token.text + skip, &stop, base);
    if (errno || stop != end || token.text + skip == end)
        refuse(parser, "'%.*s' is not a number of at most 64 bits", QUOTE(token));
    return value;
}

static uint64_t read_decimal_fraction(struct parser *parser, struct token token) {
    char *stop;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(token.text, &stop, plain);
    freelocale(plain);
    if (stop != token.text + token.length) refuse(parser, "'%.*s' is not a number", QUOTE(token));
    return f64_bits(value);
}

static struct literal read_number(struct parser *parser, struct token token) {
    int prefix = token.length > 2 && token.text[0] == '0' ? token.text[1] | ' ' : 0;
    if (prefix == 'f' && token.length == 10)
        return (struct literal){TYPE_F32, read_digits(parser, token, 2, 16)};
    if (prefix == 'd' && token.length == 18)
        return (struct literal){TYPE_F64, read_digits(parser, token, 2, 16)};
    if (prefix == 'b') return (struct literal){TYPE_B64, read_digits(parser, token, 2, 2)};
    size_t digits = strspn(token.text, "0123456789");
    if (digits < (size_t)token.length && strchr(".eE", token.text[digits]))
        return (struct literal){TYPE_F64, read_decimal_fraction(parser, token)};
    return (struct literal){TYPE_B64, read_digits(parser, token, 0, 0)};
}

struct literal expect_literal(struct parser *parser) {
    bool negative = accept(parser, "-");
    if (parser->token.kind != TOKEN_NUMBER) refuse_token(parser, "a number");
    struct literal literal = read_number(parser, take_token(parser));
    if (negative && literal.type == TYPE_B64)
        literal.bits = -literal.bits;
    else if (negative)
        literal.bits ^= UINT64_C(1) << (types[literal.type].bits - 1);
    return literal;
}

uint64_t literal_as(struct parser *parser, struct literal literal, enum type type) {
    bool wants_float = type == TYPE_F32 || type == TYPE_F64;
    if (literal.type == type) return literal.bits;
    if (literal.type == TYPE_B64 && !wants_float && type != TYPE_B128) return literal.bits;
    if (literal.type != TYPE_B64 && wants_float)
        return float_encode(type, float_decode(literal.type, literal.bits), ROUND_NEAREST);
    if (types[type].kind == KIND_BITS && types[type].bits == types[literal.type].bits)
        return literal.bits;
    refuse(parser, "%s is not a value of type .%s",
           literal.type == TYPE_B64 ? "an integer" : "a floating-point number", types[type].name);
}

uint64_t expect_count(struct parser *parser, uint64_t max) {
    uint64_t count = literal_as(parser, expect_literal(parser), TYPE_U64);
    if (count > max) refuse(parser, "%ld is not from 0 to %lu", (int64_t)count, max);
    return count;
}

uint64_t accept_offset(struct parser *parser) {
    uint64_t offset = 0;
    while (token_is(parser->token, "-") || accept(parser, "+"))
        offset += literal_as(parser, expect_literal(parser), TYPE_S64);
    return offset;
}
