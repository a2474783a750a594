// Links several texts of PTX. Decoding needs each address at once, so a first pass over all the
// texts places their exported variables and numbers their exported functions.
#include "vgpu/ptx/parser.h"

enum linkage accept_linkage(struct parser *parser) {
    if (accept(parser, ".extern")) return LINKAGE_EXTERN;
    if (accept(parser, ".visible")) return LINKAGE_VISIBLE;
    return accept(parser, ".weak") || accept(parser, ".common") ? LINKAGE_WEAK : LINKAGE_PRIVATE;
}

void start_text(struct parser *parser, const char *text, unsigned unit) {
    parser->at = text;
    parser->unit = unit;
    parser->line = parser->token.line = 1;
    take_token(parser);
}

void skip_braces(struct parser *parser) {
    expect(parser, "{");
    for (size_t depth = 1; depth;) {
        if (parser->token.kind == TOKEN_END) refuse_token(parser, "'}'");
        struct token token = take_token(parser);
        depth += token_is(token, "{");
        depth -= token_is(token, "}");
    }
}

uint32_t expect_file_number(struct parser *parser) {
    return parser->unit << 16 ^ expect_count(parser, UINT32_MAX);
}

bool is_overridden(struct parser *parser, struct token name, enum linkage linkage) {
    struct symbol symbol;
    if (linkage == LINKAGE_PRIVATE || !find_export(parser, name, &symbol) ||
        symbol.name.text == name.text)
        return false;
    if (linkage == LINKAGE_VISIBLE) refuse(parser, "'%.*s' is defined twice", QUOTE(name));
    return true;
}

// The limit on a kernel's parameters is checked when its text is read in full.
static void declare_those_with(struct parser *parser, enum linkage wanted) {
    parser->version = parser->target = UINT16_MAX;
    FOR_EACH (export, parser->exports) {
        rewind_to(parser, export->start);
        parser->unit = export->unit;
        if (accept_linkage(parser) == wanted) accept_definition(parser, wanted);
    }
}

void declare_exports(struct parser *parser, const char *const texts[], size_t count) {
    for (unsigned unit = 1; unit <= count; unit++) {
        start_text(parser, texts[unit - 1], unit);
        while (parser->token.kind != TOKEN_END) {
            struct token start = parser->token;
            if (accept_linkage(parser) >= LINKAGE_VISIBLE)
                VECTOR_PUSH(parser->exports, (struct export){start, unit});
            if (token_is(parser->token, "{"))
                skip_braces(parser);
            else
                take_token(parser);
        }
    }
    parser->is_finding_exports = true;
    declare_those_with(parser, LINKAGE_VISIBLE);
    declare_those_with(parser, LINKAGE_WEAK);
    parser->is_finding_exports = false;
}
