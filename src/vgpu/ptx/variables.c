// Declarations of registers, parameters and variables, and their initializers.
#include "vgpu/hardware.h"
#include "vgpu/machine/memory.h"
#include "vgpu/ptx/parser.h"

enum { MAX_SLOTS = 1 << 20, MAX_ALIGNMENT = 1 << 16, MAX_DIMENSIONS = 8 };

// Unused bytes between two shared variables, so that an overrun of one does not reach the next.
enum { SHARED_GAP = 64 };

struct declaration {
    struct token name;
    enum type type;
    uint32_t alignment, vector;
    unsigned dimensions;
    uint64_t strides[MAX_DIMENSIONS + 2]; // Bytes of the whole, of a row, ..., of one value.
    bool is_unsized;                      // The first dimension is "[]", and counts as 1.
};

static uint32_t expect_alignment(struct parser *parser) {
    uint32_t alignment = expect_count(parser, MAX_ALIGNMENT);
    if (!alignment || alignment & (alignment - 1))
        refuse(parser, "the alignment %u is not a power of two", alignment);
    return alignment;
}

// What a kernel's parameter says about the memory that it points to.
static void skip_pointer_attributes(struct parser *parser) {
    (void)(accept(parser, ".global") || accept(parser, ".shared") || accept(parser, ".const") ||
           accept(parser, ".local"));
    if (accept(parser, ".align")) expect_alignment(parser);
}

static struct declaration expect_type(struct parser *parser) {
    struct declaration declaration = {.vector = 1};
    while (parser->token.kind == TOKEN_WORD && !at_name(parser)) {
        enum type type = type_named(parser->token.text + 1, parser->token.length - 1);
        if (accept(parser, ".align"))
            declaration.alignment = expect_alignment(parser);
        else if (accept(parser, ".v2"))
            declaration.vector = 2;
        else if (accept(parser, ".v4"))
            declaration.vector = 4;
        else if (accept(parser, ".ptr"))
            skip_pointer_attributes(parser);
        else if (type && !declaration.type)
            declaration.type = type, take_token(parser);
        else
            refuse_token(parser, "a type or a name");
    }
    if (!declaration.type) refuse_token(parser, "a type");
    if (declaration.vector > 1 && declaration.type == TYPE_B128)
        refuse(parser, "a vector cannot hold .b128");
    if (!declaration.alignment)
        declaration.alignment = max_u64(1, declaration.vector * types[declaration.type].bits / 8);
    return declaration;
}

static void expect_name_and_dimensions(struct parser *parser, struct declaration *declaration) {
    if (declaration->type == TYPE_PRED) refuse(parser, "only a register can be a predicate");
    declaration->name = expect_name(parser);
    declaration->is_unsized = false;
    uint64_t *strides = declaration->strides;
    unsigned count = 0;
    for (; accept(parser, "["); count++) {
        if (count == MAX_DIMENSIONS) refuse(parser, "an array has too many dimensions");
        bool is_empty = !count && token_is(parser->token, "]");
        declaration->is_unsized |= is_empty;
        strides[count] = is_empty ? 1 : expect_count(parser, GLOBAL_START);
        expect(parser, "]");
    }
    if (declaration->vector > 1) strides[count++] = declaration->vector;
    declaration->dimensions = count;
    strides[count] = types[declaration->type].bits / 8;
    while (count--) {
        if (__builtin_mul_overflow(strides[count], strides[count + 1], &strides[count]) ||
            strides[count] > GLOBAL_START)
            refuse(parser, "'%.*s' is too large", QUOTE(declaration->name));
    }
}

static uint32_t accept_copies(struct parser *parser) {
    if (!accept(parser, "<")) return 0;
    uint32_t copies = expect_count(parser, MAX_SLOTS);
    expect(parser, ">");
    return copies;
}

static struct symbol declare_register(struct parser *parser,
                                      const struct declaration *declaration) {
    struct symbol symbol = {.name = expect_name(parser),
                            .kind = SYMBOL_REGISTER,
                            .type = declaration->type,
                            .vector = declaration->vector,
                            .slot = parser->function->slots};
    symbol.copies = accept_copies(parser);
    parser->function->slots +=
        max_u64(symbol.copies, 1) * symbol.vector * (symbol.type == TYPE_B128 ? 2 : 1);
    if (parser->function->slots > MAX_SLOTS)
        refuse(parser, "a function has more than %d registers", MAX_SLOTS);
    VECTOR_RESERVE(parser->slot_bytes, parser->function->slots);
    memset(parser->slot_bytes.at + symbol.slot, types[symbol.type].bits > 32 ? 8 : 4,
           parser->function->slots - symbol.slot);
    declare(parser, symbol);
    return symbol;
}

// Takes room at `*top` or above in one of the two parts of the function's frame.
static uint32_t place_in_frame(struct parser *parser, const struct declaration *declaration,
                               uint32_t *top) {
    struct function *function = parser->function;
    uint64_t offset = align_up(*top, declaration->alignment);
    if (declaration->is_unsized) refuse(parser, "'%.*s' has no size", QUOTE(declaration->name));
    if (offset + declaration->strides[0] > MAX_STACK_BYTES)
        refuse(parser, "'%.*s' does not fit on a stack of %d bytes", QUOTE(declaration->name),
               MAX_STACK_BYTES);
    *top = offset + declaration->strides[0];
    function->stack_alignment = max_u64(function->stack_alignment, declaration->alignment);
    return offset;
}

// Blocks that follow each other, as those around calls do, share the room for their parameters.
static struct symbol declare_parameter(struct parser *parser, struct declaration *declaration) {
    expect_name_and_dimensions(parser, declaration);
    uint32_t size = declaration->strides[0];
    uint32_t copies = declaration->dimensions ? 0 : accept_copies(parser);
    if (copies) declaration->strides[0] *= copies;
    struct scope *scope = &VECTOR_LAST(parser->scopes);
    struct symbol symbol = {.name = declaration->name,
                            .kind = SYMBOL_PARAMETER,
                            .space = SPACE_LOCAL,
                            .slot = SLOT_PARAMETERS,
                            .count = size,
                            .copies = copies,
                            .value = place_in_frame(parser, declaration, &scope->parameter_peak)};
    scope->parameter_top = scope->parameter_peak;
    parser->function->parameter_bytes =
        max_u64(parser->function->parameter_bytes, scope->parameter_top);
    declare(parser, symbol);
    return symbol;
}

struct place expect_parameter(struct parser *parser) {
    bool is_register = !parser->function->is_kernel && accept(parser, ".reg");
    if (!is_register) expect(parser, ".param");
    struct declaration declaration = expect_type(parser);
    if (is_register) {
        if (declaration.vector > 1) refuse(parser, "a vector is passed in .param, not in .reg");
        uint32_t size = align_up(types[declaration.type].bits, 8) / 8;
        return (struct place){.slot = declare_register(parser, &declaration).slot, .size = size};
    }
    struct symbol symbol = declare_parameter(parser, &declaration);
    return (struct place){.in_memory = true, .size = symbol.count, .constant = symbol.value};
}

static void place_shared(struct parser *parser, const struct declaration *declaration,
                         struct symbol *symbol) {
    struct module *module = parser->module;
    uint64_t size = declaration->strides[0];
    symbol->value = align_up(module->shared_extent + SHARED_GAP, declaration->alignment);
    if (declaration->is_unsized) refuse(parser, "'%.*s' has no size", QUOTE(symbol->name));
    if (size > max_team_shared(module->model) ||
        symbol->value + size + SHARED_GAP > DYNAMIC_SHARED_OFFSET)
        refuse(parser, "'%.*s' does not fit in shared memory", QUOTE(symbol->name));
    module->shared_extent = symbol->value + size;
    char *name = copy_text(symbol->name.text, symbol->name.length);
    VECTOR_PUSH(module->shared, (struct shared_variable){name, symbol->value, size});
    symbol->shared_index = module->shared.count;
}

static uint64_t expect_address(struct parser *parser) {
    bool is_generic = accept(parser, "generic");
    if (is_generic) expect(parser, "(");
    struct symbol symbol = expect_symbol(parser);
    if (is_generic) expect(parser, ")");
    if (symbol.space == SPACE_LOCAL || (is_generic && symbol.space == SPACE_SHARED))
        refuse(parser, "the address of '%.*s' is not a constant", QUOTE(symbol.name));
    return use_address(parser, &symbol) + accept_offset(parser);
}

// A number, an address, or one byte of either, which is written as 0xFF00(value).
static uint64_t expect_value(struct parser *parser, enum type type) {
    if (at_name(parser)) return expect_address(parser);
    uint64_t number = literal_as(parser, expect_literal(parser), type);
    if (!accept(parser, "(")) return number;
    if (!number) refuse(parser, "a mask selects no byte");
    uint64_t value = at_name(parser) ? expect_address(parser) : expect_literal(parser).bits;
    expect(parser, ")");
    return (value & number) >> __builtin_ctzll(number);
}

// Reads what initializes one part at the depth `level`, which starts at `bytes`.
static void expect_initializer(struct parser *parser, const struct declaration *declaration,
                               unsigned level, unsigned char *bytes) {
    const uint64_t *strides = &declaration->strides[level];
    if (level == declaration->dimensions) {
        uint64_t value = expect_value(parser, declaration->type);
        memcpy(bytes, &value, min_u64(strides[0], sizeof value));
        return;
    }
    expect(parser, "{");
    for (uint64_t offset = 0; !accept(parser, "}"); offset += strides[1]) {
        if (offset) expect(parser, ",");
        if (offset >= strides[0])
            refuse(parser, "'%.*s' has too many initial values", QUOTE(declaration->name));
        expect_initializer(parser, declaration, level + 1, bytes + offset);
    }
}

// The number of items in the braces after "=", which are not taken.
static uint64_t count_initial_values(struct parser *parser) {
    struct token start = parser->token;
    uint64_t count = 1;
    expect(parser, "=");
    expect(parser, "{");
    for (uint64_t depth = 1; depth && parser->token.kind != TOKEN_END;) {
        struct token token = take_token(parser);
        depth += token_is(token, "{");
        depth -= token_is(token, "}");
        count += depth == 1 && token_is(token, ",");
    }
    rewind_to(parser, start);
    return count;
}

static void place_global(struct parser *parser, const struct declaration *declaration,
                         struct symbol *symbol) {
    uint64_t size = declaration->strides[0];
    char *label = copy_text(symbol->name.text, symbol->name.length);
    struct allocation *allocation =
        memory_allocate(parser->module->memory, size, declaration->alignment,
                        symbol->space == SPACE_CONST ? USE_CONSTANT : USE_VARIABLE, label);
    symbol->value = allocation ? allocation->address : 0;
    VECTOR_PUSH(parser->module->variables, (struct variable){label, symbol->value, size});
    if (!allocation) {
        parser->error->kind = LOAD_OUT_OF_MEMORY;
        refuse(parser, "'%.*s' does not fit in device memory", QUOTE(symbol->name));
    }
    symbol->bytes = allocation->bytes;
}

static struct symbol place_variable(struct parser *parser, const struct declaration *declaration,
                                    enum space space, bool is_extern) {
    struct symbol symbol = {.name = declaration->name, .kind = SYMBOL_VARIABLE, .space = space};
    if (space == SPACE_LOCAL) {
        symbol.slot = SLOT_LOCALS;
        symbol.value = place_in_frame(parser, declaration, &parser->function->local_bytes);
    } else if (space == SPACE_SHARED && is_extern) {
        symbol.value = DYNAMIC_SHARED_OFFSET;
    } else if (space == SPACE_SHARED) {
        place_shared(parser, declaration, &symbol);
    } else if (is_extern) {
        symbol.kind = SYMBOL_UNDEFINED;
    } else {
        place_global(parser, declaration, &symbol);
    }
    declare(parser, symbol);
    return symbol;
}

static void skip_initializer(struct parser *parser) {
    while (!token_is(parser->token, ",") && !token_is(parser->token, ";") &&
           parser->token.kind != TOKEN_END) {
        if (token_is(parser->token, "{"))
            skip_braces(parser);
        else
            take_token(parser);
    }
}

static void declare_variable(struct parser *parser, struct declaration *declaration,
                             enum space space, enum linkage linkage) {
    expect_name_and_dimensions(parser, declaration);
    struct token name = declaration->name;
    uint64_t *size = &declaration->strides[0];
    bool is_global = linkage != LINKAGE_EXTERN && (space == SPACE_GLOBAL || space == SPACE_CONST);
    if (is_global && declaration->is_unsized &&
        __builtin_mul_overflow(*size, count_initial_values(parser), size))
        refuse(parser, "'%.*s' is too large", QUOTE(name));
    struct symbol symbol = {0};
    if (!is_overridden(parser, name, linkage) && !(linkage && find_export(parser, name, &symbol)))
        symbol = place_variable(parser, declaration, space, linkage == LINKAGE_EXTERN);
    if (!is_global || !accept(parser, "=")) return;
    if (symbol.bytes && !parser->is_finding_exports)
        expect_initializer(parser, declaration, 0, symbol.bytes);
    else
        skip_initializer(parser);
}

static enum space accept_space(struct parser *parser) {
    if (accept(parser, ".global")) return SPACE_GLOBAL;
    if (accept(parser, ".const")) return SPACE_CONST;
    if (accept(parser, ".shared")) return SPACE_SHARED;
    return parser->function && accept(parser, ".local") ? SPACE_LOCAL : SPACE_GENERIC;
}

bool accept_variables(struct parser *parser, enum linkage linkage) {
    bool is_register = parser->function && accept(parser, ".reg");
    bool is_parameter = parser->function && !is_register && accept(parser, ".param");
    enum space space = is_register || is_parameter ? SPACE_LOCAL : accept_space(parser);
    if (space == SPACE_GENERIC) return false;
    struct declaration declaration = expect_type(parser);
    do {
        if (is_register)
            declare_register(parser, &declaration);
        else if (is_parameter)
            declare_parameter(parser, &declaration);
        else
            declare_variable(parser, &declaration, space, linkage);
    } while (accept(parser, ","));
    expect(parser, ";");
    return true;
}
