// Names and their scopes. Symbols form a stack, and each hash bucket chains its part of it.
#include "vgpu/ptx/parser.h"

enum { MAX_SCOPE_DEPTH = 256 };

static size_t bucket_of(struct token name) { return token_hash(name) % SYMBOL_BUCKETS; }

static bool is_range(const struct symbol *symbol) { return symbol->copies; }

static const struct symbol *look_up(const struct parser *parser, struct token name, bool range) {
    for (uint32_t link = parser->buckets[bucket_of(name)]; link;) {
        const struct symbol *symbol = &parser->symbols.at[link - 1];
        if (is_range(symbol) == range && tokens_equal(symbol->name, name)) return symbol;
        link = symbol->shadowed;
    }
    return NULL;
}

static bool is_in_current_scope(const struct parser *parser, const struct symbol *symbol) {
    return symbol && symbol >= parser->symbols.at + VECTOR_LAST(parser->scopes).first_symbol;
}

void declare(struct parser *parser, struct symbol symbol) {
    if (token_is(symbol.name, "_")) return;
    const struct symbol *earlier = look_up(parser, symbol.name, is_range(&symbol));
    if (is_in_current_scope(parser, earlier) && earlier->kind != SYMBOL_UNDEFINED)
        refuse(parser, "'%.*s' is defined twice", QUOTE(symbol.name));
    uint32_t *bucket = &parser->buckets[bucket_of(symbol.name)];
    symbol.shadowed = *bucket;
    VECTOR_PUSH(parser->symbols, symbol);
    *bucket = parser->symbols.count;
}

// The declaration %r<n> that covers a name such as %r12.
static const struct symbol *look_up_range(const struct parser *parser, struct token name,
                                          uint32_t *number) {
    *number = 0;
    for (uint32_t weight = 1; name.length > 1 && weight < 100000000; weight *= 10) {
        char digit = name.text[--name.length];
        if (digit < '0' || digit > '9') break;
        *number += weight * (digit - '0');
        const struct symbol *range = look_up(parser, name, true);
        if (range && *number < range->copies) return range;
    }
    return NULL;
}

bool find_symbol(const struct parser *parser, struct token name, struct symbol *symbol) {
    uint32_t number;
    const struct symbol *single = look_up(parser, name, false);
    const struct symbol *range = look_up_range(parser, name, &number);
    if (range && (!single || range > single)) {
        *symbol = *range;
        symbol->name = name;
        if (range->kind == SYMBOL_PARAMETER)
            symbol->value += (uint64_t)number * range->count;
        else
            symbol->slot += number * range->vector * (range->type == TYPE_B128 ? 2 : 1);
    } else if (single) {
        *symbol = *single;
    }
    return single || range;
}

bool find_export(const struct parser *parser, struct token name, struct symbol *symbol) {
    const struct symbol *found = look_up(parser, name, false);
    if (!found || (parser->scopes.count > 1 &&
                   found >= parser->symbols.at + parser->scopes.at[1].first_symbol))
        return false;
    *symbol = *found;
    return true;
}

bool find_in_current_scope(const struct parser *parser, struct token name, struct symbol *symbol) {
    const struct symbol *found = look_up(parser, name, false);
    if (!is_in_current_scope(parser, found)) return false;
    *symbol = *found;
    return true;
}

struct symbol expect_symbol(struct parser *parser) {
    struct token name = expect_name(parser);
    struct symbol symbol;
    if (!find_symbol(parser, name, &symbol)) refuse(parser, "'%.*s' is not declared", QUOTE(name));
    return symbol;
}

uint64_t use_address(struct parser *parser, const struct symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_FUNCTION: {
        struct function *function = parser->module->functions.at[symbol->value];
        function->is_address_taken = true;
        if (!function->first_use) function->first_use = parser->position.ptx_line;
        return parser->module->code_address + symbol->value * FUNCTION_ADDRESS_STEP;
    }
    case SYMBOL_VARIABLE:
    case SYMBOL_PARAMETER:
        if (symbol->shared_index && parser->function)
            VECTOR_PUSH(parser->function->shared, symbol->shared_index - 1);
        return symbol->value;
    case SYMBOL_UNDEFINED:
        refuse(parser, "the variable '%.*s' is used but not defined", QUOTE(symbol->name));
    default: refuse(parser, "'%.*s' has no address", QUOTE(symbol->name));
    }
}

void use_label(struct parser *parser, struct token name, bool in_table, size_t index) {
    VECTOR_PUSH(parser->label_uses, (struct label_use){name, in_table, index});
}

// Resolves the uses of this block's labels, and leaves the others to the blocks around it.
static void resolve_labels(struct parser *parser) {
    struct function *function = parser->function;
    size_t kept = VECTOR_LAST(parser->scopes).first_label_use;
    for (size_t i = kept; i < parser->label_uses.count; i++) {
        struct label_use use = parser->label_uses.at[i];
        const struct symbol *label = look_up(parser, use.name, false);
        if (!is_in_current_scope(parser, label) || label->kind != SYMBOL_LABEL)
            parser->label_uses.at[kept++] = use;
        else if (use.in_table)
            function->branch_targets.at[use.index] = label->value;
        else
            function->code.at[use.index].constant[0] = label->value - use.index;
    }
    parser->label_uses.count = kept;
}

void open_scope(struct parser *parser) {
    if (parser->scopes.count == MAX_SCOPE_DEPTH)
        refuse(parser, "blocks are nested more than %d deep", MAX_SCOPE_DEPTH);
    uint32_t top = parser->scopes.count ? VECTOR_LAST(parser->scopes).parameter_top : 0;
    VECTOR_PUSH(parser->scopes,
                (struct scope){parser->symbols.count, parser->label_uses.count, top, top});
}

void close_scope(struct parser *parser) {
    resolve_labels(parser);
    struct scope closed = parser->scopes.at[--parser->scopes.count];
    while (parser->symbols.count > closed.first_symbol) {
        const struct symbol *symbol = &parser->symbols.at[--parser->symbols.count];
        parser->buckets[bucket_of(symbol->name)] = symbol->shadowed;
    }
    // The scopes outside a function have no parameters.
    if (parser->scopes.count <= (parser->is_finding_exports ? 1U : 2U)) return;
    struct scope *outer = &VECTOR_LAST(parser->scopes);
    outer->parameter_peak = max_u64(outer->parameter_peak, closed.parameter_peak);
}
