// Turns the text of one instruction into its decoded form.
#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

enum { MAX_ELEMENTS = 8, MAX_ACCESS_BITS = 128 };

// An operand as it is written: alone, "a|b", "[a]" or "{a, b}".
struct written {
    struct operand parts[MAX_ELEMENTS];
    unsigned count;
};

void emit(struct parser *parser, struct instruction in) {
    VECTOR_PUSH(parser->function->code, in);
    VECTOR_PUSH(parser->function->positions, parser->position);
}

// Returns the operand's letter in the instruction's shape.
static char expect_written(struct parser *parser, struct written *written) {
    int shape = accept(parser, "[") ? 'm' : accept(parser, "{") ? 'v' : 's';
    written->count = 0;
    do {
        if (written->count == MAX_ELEMENTS) refuse(parser, "an operand has too many parts");
        written->parts[written->count++] = expect_operand(parser);
    } while (shape != 'm' && accept(parser, shape == 'v' ? "," : "|"));
    if (shape != 's') expect(parser, shape == 'm' ? "]" : "}");
    struct operand whole = written->parts[0];
    if (shape != 's' || written->count > 1 || whole.vector < 2) return (char)shape;
    // A vector register stands for its elements in braces.
    written->count = whole.vector;
    whole.vector = 1;
    for (unsigned i = 0; i < written->count; i++, whole.slot++) written->parts[i] = whole;
    return 'v';
}

static void add_operand(struct parser *parser, struct instruction *in,
                        const struct operand *operand) {
    if (in->operand_count == MAX_OPERANDS) refuse(parser, "an instruction has too many operands");
    in->slot[in->operand_count] = operand->slot;
    in->constant[in->operand_count++] = operand->constant;
}

static enum type bits_type(struct parser *parser, unsigned bits) {
    for (enum type type = TYPE_B8; type <= TYPE_B128; type++)
        if (types[type].bits == bits) return type;
    refuse(parser, "a value cannot be split into this many parts");
}

static enum type type_of_letter(struct parser *parser, const struct instruction *in, char letter,
                                unsigned parts) {
    switch (letter | ' ') {
    case 'b': return in->type[1];
    case 'c': return in->type[2];
    case 'd': return letter == 'D' ? TYPE_B32 : in->type[0];
    case 'u': return TYPE_B32;
    case 'p': return TYPE_PRED;
    case 'w': return bits_type(parser, 2 * types[in->type[0]].bits);
    case 'x': return bits_type(parser, parts == 3 ? 0 : types[in->type[0]].bits / parts);
    default: return in->type[0];
    }
}

// Naming a variable in a generic access, as in ld.u32 %r, [x], selects the variable's space.
static void add_address(struct parser *parser, struct instruction *in, struct operand *operand) {
    bool may_be_short = in->space == SPACE_SHARED || in->space == SPACE_LOCAL;
    check_source(parser, operand, may_be_short ? TYPE_B32 : TYPE_B64);
    if (operand->kind == OPERAND_ADDRESS) {
        if (in->space != SPACE_GENERIC && in->space != operand->space)
            refuse(parser, "'%.*s' is in another state space", QUOTE(operand->token));
        in->space = operand->space;
    }
    if (in->vector * types[in->type[0]].bits > MAX_ACCESS_BITS)
        refuse(parser, "an access is wider than %d bits", MAX_ACCESS_BITS);
    in->address_bits = types[operand->type].bits == 32 ? 32 : 64;
    in->site = parser->sites++ % ACCESS_SITES;
    add_operand(parser, in, operand);
}

static void add_label(struct parser *parser, struct instruction *in,
                      const struct operand *operand) {
    if (operand->kind != OPERAND_LABEL)
        refuse(parser, "'%.*s' is not a label", QUOTE(operand->token));
    use_label(parser, operand->token, false, parser->function->code.count);
    add_operand(parser, in, operand);
}

static void add_value(struct parser *parser, struct instruction *in, struct operand *operand,
                      char letter, unsigned parts) {
    enum type type = type_of_letter(parser, in, letter, parts);
    if (strchr("dDPWVX", letter))
        check_destination(parser, operand, type);
    else
        check_source(parser, operand, type);
    add_operand(parser, in, operand);
}

// `letters` starts at the operand's letter in the form.
static void add_written(struct parser *parser, struct instruction *in, const char *letters,
                        struct written *written) {
    bool takes_predicate = letters[1] == '|';
    if (takes_predicate && written->count == 1)
        written->parts[written->count++] = (struct operand){.kind = OPERAND_SINK};
    unsigned wanted = takes_predicate ? 2 : 1;
    if (*letters == 'v' || *letters == 'V') wanted = in->vector;
    if (*letters == 'x' || *letters == 'X') wanted = in->vector = written->count;
    if (written->count != wanted)
        refuse(parser, "an operand has %u parts, where %u are needed", written->count, wanted);
    for (unsigned i = 0; i < wanted; i++) {
        struct operand *part = &written->parts[i];
        if (*letters == 'm')
            add_address(parser, in, part);
        else if (*letters == 'l')
            add_label(parser, in, part);
        else
            add_value(parser, in, part, takes_predicate && i ? 'P' : *letters, wanted);
    }
}

static void emit_form(struct parser *parser, const struct form *form, struct instruction in,
                      struct written *written) {
    if (!*form->operands) in.site = parser->sites++ % ACCESS_SITES; // A fence is a place to pause.
    for (const char *letter = form->operands; *letter; letter++)
        if (*letter != '|') add_written(parser, &in, letter, written++);
    emit(parser, in);
}

// A load or store of 256 bits becomes two of half the width. The address is set aside first, since
// the first half may overwrite its register.
static void emit_in_halves(struct parser *parser, const struct form *form, struct instruction in,
                           struct written operands[2]) {
    bool is_store = form->operands[0] == 'm';
    struct operand *address = &operands[!is_store].parts[0];
    struct written *values = &operands[is_store];
    struct instruction check = {
        .run = run_wide_address, .space = in.space, .slot = {SLOT_SPECIAL}, .operand_count = 1};
    add_address(parser, &check, address);
    emit(parser, check);
    *address = (struct operand){.kind = OPERAND_REGISTER, .type = TYPE_B64, .slot = SLOT_SPECIAL};
    values->count = in.vector /= 2;
    emit_form(parser, form, in, operands);
    address->constant = MAX_ACCESS_BITS / 8;
    memcpy(values->parts, values->parts + in.vector, in.vector * sizeof *values->parts);
    emit_form(parser, form, in, operands);
}

void expect_instruction(struct parser *parser, struct token mnemonic) {
    struct written operands[MAX_OPERANDS];
    char shape[MAX_OPERANDS + 1] = "";
    require_known_mnemonic(parser, mnemonic);
    for (unsigned count = 0; !token_is(parser->token, ";"); count++) {
        if (count) expect(parser, ",");
        if (count == MAX_OPERANDS) refuse(parser, "an instruction has too many operands");
        shape[count] = expect_written(parser, &operands[count]);
    }
    struct instruction in;
    const struct form *form = match_form(parser, mnemonic, shape, &in);
    if (in.vector * types[in.type[0]].bits == 2 * MAX_ACCESS_BITS &&
        operands[shape[0] == 'm'].count == in.vector)
        emit_in_halves(parser, form, in, operands);
    else
        emit_form(parser, form, in, operands);
}
