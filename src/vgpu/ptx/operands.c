// Single operands, and whether they suit a type.
#include "vgpu/hardware.h"
#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

// A special register is read into SLOT_SPECIAL by an instruction of its own.
static bool read_special_register(struct parser *parser, struct operand *operand) {
    struct instruction in = {.slot = {SLOT_SPECIAL}};
    if (!special_register_decode(operand->token.text, operand->token.length, &in)) return false;
    emit(parser, in);
    operand->kind = OPERAND_REGISTER;
    operand->type = TYPE_B64;
    operand->slot = SLOT_SPECIAL;
    operand->is_computed = true;
    return true;
}

// An element of a vector register is written %v.x, %v.y, %v.z or %v.w.
static bool find_element(const struct parser *parser, struct token name, struct symbol *symbol) {
    static const char letters[] = "xyzw";
    if (name.length < 3 || name.text[name.length - 2] != '.') return false;
    const char *letter = strchr(letters, name.text[name.length - 1]);
    name.length -= 2;
    if (!letter || !find_symbol(parser, name, symbol) || symbol->vector < 2 ||
        letter >= letters + symbol->vector)
        return false;
    symbol->slot += letter - letters;
    symbol->vector = 1;
    return true;
}

static void resolve_name(struct parser *parser, struct operand *operand) {
    struct symbol symbol;
    bool is_known = find_symbol(parser, operand->token, &symbol) ||
                    find_element(parser, operand->token, &symbol);
    if (!is_known || symbol.kind == SYMBOL_LABEL) {
        if (!read_special_register(parser, operand)) operand->kind = OPERAND_LABEL;
        return;
    }
    operand->slot = symbol.slot;
    if (symbol.kind == SYMBOL_REGISTER) {
        operand->kind = OPERAND_REGISTER;
        operand->type = symbol.type;
        operand->vector = symbol.vector;
    } else {
        operand->kind = OPERAND_ADDRESS;
        operand->space = symbol.space;
        operand->constant = use_address(parser, &symbol);
    }
}

struct operand expect_operand(struct parser *parser) {
    bool is_negated = accept(parser, "!");
    struct operand operand = {.token = parser->token, .kind = OPERAND_LITERAL, .type = TYPE_B64};
    if (accept(parser, "_")) {
        operand.kind = OPERAND_SINK;
    } else if (accept(parser, "WARP_SZ")) {
        operand.constant = WARP_SIZE;
    } else if (at_name(parser)) {
        take_token(parser);
        resolve_name(parser, &operand);
    } else if (parser->token.kind == TOKEN_NUMBER || token_is(parser->token, "-")) {
        struct literal literal = expect_literal(parser);
        operand.type = literal.type;
        operand.constant = literal.bits;
    } else {
        refuse_token(parser, "an operand");
    }
    if (is_negated && operand.type != TYPE_PRED) refuse(parser, "only a predicate can follow '!'");
    uint64_t offset = is_negated ? 1 : accept_offset(parser);
    operand.constant += offset;
    operand.is_computed |= offset != 0;
    return operand;
}

static void check_register(struct parser *parser, const struct operand *operand, enum type type) {
    if (operand->vector > 1)
        refuse(parser, "'%.*s' is a vector, where one value is needed", QUOTE(operand->token));
    bool fits = types[operand->type].bits >= types[type].bits &&
                (operand->type == TYPE_PRED) == (type == TYPE_PRED);
    if (!fits)
        refuse(parser, "'%.*s' is a .%s register, where a .%s is needed", QUOTE(operand->token),
               types[operand->type].name, types[type].name);
}

void check_source(struct parser *parser, struct operand *operand, enum type type) {
    switch (operand->kind) {
    case OPERAND_REGISTER: check_register(parser, operand, type); break;
    case OPERAND_LITERAL:
        operand->constant =
            literal_as(parser, (struct literal){operand->type, operand->constant}, type);
        if (type == TYPE_PRED) operand->constant = operand->constant != 0;
        break;
    case OPERAND_ADDRESS:
        if (types[type].kind == KIND_FLOAT || (types[type].bits != 32 && types[type].bits != 64))
            refuse(parser, "the address of '%.*s' is not a .%s", QUOTE(operand->token),
                   types[type].name);
        break;
    case OPERAND_SINK: refuse(parser, "'_' has no value");
    case OPERAND_LABEL:
        refuse(parser, "'%.*s' is not a known register or variable", QUOTE(operand->token));
    }
}

void check_destination(struct parser *parser, struct operand *operand, enum type type) {
    if (operand->kind == OPERAND_SINK) {
        operand->slot = SLOT_SINK;
        return;
    }
    if (operand->kind != OPERAND_REGISTER || operand->is_computed)
        refuse(parser, "'%.*s' is not a declared register that can be written",
               QUOTE(operand->token));
    check_register(parser, operand, type);
}
