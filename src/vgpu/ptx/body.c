// The statements of a function.
#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

static struct place expect_place(struct parser *parser, bool is_result) {
    struct symbol symbol;
    if (at_name(parser) && find_symbol(parser, parser->token, &symbol) &&
        symbol.kind == SYMBOL_PARAMETER) {
        take_token(parser);
        return (struct place){.in_memory = true, .size = symbol.count, .constant = symbol.value};
    }
    struct operand operand = expect_operand(parser);
    if (is_result)
        check_destination(parser, &operand, operand.type);
    else
        check_source(parser, &operand, operand.type);
    return (struct place){.slot = operand.slot,
                          .size = align_up(types[operand.type].bits, 8) / 8,
                          .constant = operand.constant};
}

// The opening parenthesis has been taken.
static void expect_places(struct parser *parser, place_list *places, bool are_results) {
    while (!accept(parser, ")")) {
        if (places->count) expect(parser, ",");
        struct place place = expect_place(parser, are_results);
        VECTOR_PUSH(*places, place);
    }
}

static void note_direct_call(struct parser *parser, struct call *call, struct function *callee) {
    if (callee->is_kernel) refuse(parser, "the kernel '%s' cannot be called", callee->name);
    if (call->arguments.count != callee->parameters.count)
        refuse(parser, "'%s' takes %zu arguments, not %zu", callee->name, callee->parameters.count,
               call->arguments.count);
    if (!callee->first_use) callee->first_use = parser->position.ptx_line;
    VECTOR_PUSH(parser->function->callees, callee->index);
    call->callee = callee;
}

static void expect_call(struct parser *parser) {
    struct function *function = parser->function;
    struct instruction in = {.run = run_call, .constant = {0, function->calls.count}};
    VECTOR_PUSH(function->calls, (struct call){0});
    struct call *call = &VECTOR_LAST(function->calls);
    if (accept(parser, "(")) {
        expect_places(parser, &call->results, true);
        expect(parser, ",");
    }
    struct symbol target = expect_symbol(parser);
    bool has_more = accept(parser, ",");
    if (has_more && accept(parser, "(")) {
        expect_places(parser, &call->arguments, false);
        has_more = accept(parser, ",");
    }
    if (target.kind == SYMBOL_FUNCTION && !has_more) {
        note_direct_call(parser, call, parser->module->functions.at[target.value]);
    } else if (target.kind == SYMBOL_REGISTER && types[target.type].bits == 64 && has_more) {
        expect_symbol(parser); // The prototype, or the possible callees.
        function->calls_indirectly = true;
        in.slot[0] = target.slot;
    } else {
        refuse(parser, "'%.*s' cannot be called like this", QUOTE(target.name));
    }
    emit(parser, in);
}

static void expect_indexed_branch(struct parser *parser) {
    struct operand index = expect_operand(parser);
    check_source(parser, &index, TYPE_U32);
    expect(parser, ",");
    struct symbol table = expect_symbol(parser);
    if (table.kind != SYMBOL_TARGETS)
        refuse(parser, "'%.*s' is not a list of branch targets", QUOTE(table.name));
    emit(parser, (struct instruction){.run = run_indexed_branch,
                                      .slot = {index.slot},
                                      .constant = {index.constant, table.value, table.count}});
}

static void expect_unguarded(struct parser *parser, struct token mnemonic) {
    if (token_is(mnemonic, "call") || token_is(mnemonic, "call.uni"))
        expect_call(parser);
    else if (token_is(mnemonic, "brx.idx") || token_is(mnemonic, "brx.idx.uni"))
        expect_indexed_branch(parser);
    else
        expect_instruction(parser, mnemonic);
    expect(parser, ";");
}

// A guard becomes a conditional branch: the instruction itself if that is a branch, or else one
// over the instruction.
static void expect_guarded(struct parser *parser) {
    struct operand guard = expect_operand(parser);
    check_source(parser, &guard, TYPE_PRED);
    struct token mnemonic = expect_name(parser);
    struct function *function = parser->function;
    size_t start = function->code.count;
    bool is_branch = token_is(mnemonic, "bra") || token_is(mnemonic, "bra.uni");
    if (!is_branch) emit(parser, (struct instruction){0});
    expect_unguarded(parser, mnemonic);
    struct instruction *branch = &function->code.at[start];
    branch->run = run_branch_if;
    branch->slot[1] = guard.slot;
    branch->constant[1] = guard.constant + !is_branch;
    if (!is_branch) branch->constant[0] = function->code.count - start;
}

static void skip_statement(struct parser *parser) {
    while (!token_is(parser->token, ";") && parser->token.kind != TOKEN_END) take_token(parser);
    expect(parser, ";");
}

// The colon has been taken.
static void expect_labelled(struct parser *parser, struct token name) {
    struct function *function = parser->function;
    struct symbol symbol = {.name = name, .kind = SYMBOL_LABEL, .value = function->code.count};
    if (accept(parser, ".branchtargets")) {
        symbol.kind = SYMBOL_TARGETS;
        symbol.value = function->branch_targets.count;
        do {
            use_label(parser, expect_name(parser), true, function->branch_targets.count);
            VECTOR_PUSH(function->branch_targets, 0);
            symbol.count++;
        } while (accept(parser, ","));
        expect(parser, ";");
    } else if (accept(parser, ".callprototype") || accept(parser, ".calltargets")) {
        symbol.kind = SYMBOL_PROTOTYPE;
        skip_statement(parser);
    }
    declare(parser, symbol);
}

static struct position expect_source_position(struct parser *parser) {
    struct position position = {.file = expect_file_number(parser)};
    position.line = expect_count(parser, UINT32_MAX);
    expect_count(parser, UINT32_MAX); // The column.
    return position;
}

// Line 0 marks code of no particular line, which is counted to the line before it.
static void expect_location(struct parser *parser) {
    struct position position = expect_source_position(parser);
    if (accept(parser, ",")) {
        expect(parser, "function_name");
        expect_name(parser);
        accept_offset(parser);
        expect(parser, ",");
        expect(parser, "inlined_at");
        expect_source_position(parser);
    }
    if (!position.line) return;
    parser->position.file = position.file;
    parser->position.line = position.line;
}

static void expect_statement(struct parser *parser) {
    if (at_name(parser)) {
        struct token name = take_token(parser);
        if (accept(parser, ":"))
            expect_labelled(parser, name);
        else
            expect_unguarded(parser, name);
    } else if (accept(parser, "@")) {
        expect_guarded(parser);
    } else if (accept(parser, ".loc")) {
        expect_location(parser);
    } else if (accept(parser, "{")) {
        open_scope(parser);
    } else if (accept(parser, "}")) {
        close_scope(parser);
    } else if (accept(parser, ".pragma")) {
        skip_statement(parser);
    } else if (!accept(parser, ";") && !accept_variables(parser, accept_linkage(parser))) {
        refuse_token(parser, "an instruction or a declaration");
    }
}

void expect_body(struct parser *parser) {
    size_t depth = parser->scopes.count;
    parser->position.line = 0;
    expect(parser, "{");
    open_scope(parser);
    while (parser->scopes.count > depth) expect_statement(parser);
    emit(parser, (struct instruction){.run = run_return});
    FOR_EACH (use, parser->label_uses) {
        parser->position.ptx_line = use->name.line;
        refuse(parser, "the label '%.*s' is not defined", QUOTE(use->name));
    }
    parser->function->frame_bytes = estimate_frame(parser);
}
