// The directives of a module, and the linking of its functions.
#include <stdio.h>
#include <stdlib.h>

#include "vgpu/hardware.h"
#include "vgpu/isa/isa.h"
#include "vgpu/machine/memory.h"
#include "vgpu/ptx/parser.h"

enum { MIN_STACK_ALIGNMENT = 16 };

static void accept_parameters(struct parser *parser, place_list *places) {
    if (!accept(parser, "(")) return;
    while (!accept(parser, ")")) {
        if (places->count) expect(parser, ",");
        struct place place = expect_parameter(parser);
        VECTOR_PUSH(*places, place);
    }
}

static void expect_team_shape(struct parser *parser, uint32_t shape[3]) {
    for (unsigned axis = 0; axis < 3; axis++)
        shape[axis] = !axis || accept(parser, ",") ? expect_count(parser, 1 << 16) : 1;
}

static void expect_string(struct parser *parser) {
    if (parser->token.kind != TOKEN_STRING) refuse_token(parser, "a string");
    take_token(parser);
}

static void expect_pragma(struct parser *parser) {
    do expect_string(parser);
    while (accept(parser, ","));
    expect(parser, ";");
}

static void accept_tuning_directives(struct parser *parser, struct function *function) {
    for (;;) {
        uint32_t shape[3];
        if (accept(parser, ".maxntid")) {
            expect_team_shape(parser, shape);
            function->max_threads =
                min_u64((uint64_t)shape[0] * shape[1] * shape[2], MAX_TEAM_THREADS);
        } else if (accept(parser, ".reqntid")) {
            expect_team_shape(parser, function->required_threads);
        } else if (accept(parser, ".minnctapersm") || accept(parser, ".maxnctapersm") ||
                   accept(parser, ".maxnreg") || accept(parser, ".maxclusterrank")) {
            expect_count(parser, UINT32_MAX);
        } else if (accept(parser, ".pragma")) {
            expect_pragma(parser);
        } else if (!accept(parser, ".noreturn")) {
            return;
        }
    }
}

static struct function *function_named(struct parser *parser, struct token name,
                                       enum linkage linkage) {
    struct module *module = parser->module;
    struct symbol symbol;
    bool is_known = find_in_current_scope(parser, name, &symbol) ||
                    (linkage != LINKAGE_PRIVATE && find_export(parser, name, &symbol));
    if (is_known && symbol.kind == SYMBOL_FUNCTION) return module->functions.at[symbol.value];
    if (module->functions.count == MAX_FUNCTIONS) refuse(parser, "there are too many functions");
    declare(parser, (struct symbol){
                        .name = name, .kind = SYMBOL_FUNCTION, .value = module->functions.count});
    struct function *function = NEW(struct function);
    function->name = copy_text(name.text, name.length);
    function->module = module;
    function->index = module->functions.count;
    VECTOR_PUSH(module->functions, function);
    return function;
}

// Takes the results, the name and the parameters, and leaves their scope open.
static struct token expect_signature(struct parser *parser, struct function *function,
                                     bool is_kernel) {
    function->is_kernel = is_kernel;
    function->results.count = function->parameters.count = 0;
    function->parameter_bytes = 0;
    function->slots = FIRST_FREE_SLOT;
    function->stack_alignment = MIN_STACK_ALIGNMENT;
    parser->function = function;
    open_scope(parser);
    if (!is_kernel) accept_parameters(parser, &function->results);
    struct token name = expect_name(parser);
    accept_parameters(parser, &function->parameters);
    unsigned limit = parser->version >= 81 && parser->target >= 70 ? 32764 : 4352;
    if (is_kernel && function->parameter_bytes > limit)
        refuse(parser, "a kernel has more than %u bytes of parameters", limit);
    accept_tuning_directives(parser, function);
    return name;
}

// The name follows the results, so the signature is read twice: first to learn whose it is.
static void expect_function(struct parser *parser, bool is_kernel, enum linkage linkage) {
    struct token start = parser->token;
    struct token name = expect_signature(parser, &parser->heading, is_kernel);
    close_scope(parser);
    parser->function = NULL;
    bool has_body = !accept(parser, ";");
    if (!has_body && parser->is_finding_exports) return;
    if (has_body && is_overridden(parser, name, linkage)) {
        skip_braces(parser);
        return;
    }
    struct function *function = function_named(parser, name, linkage);
    if (function->is_defined && has_body) refuse(parser, "'%.*s' is defined twice", QUOTE(name));
    struct symbol exported;
    if (function->is_defined || (!has_body && find_export(parser, name, &exported))) return;
    rewind_to(parser, start);
    expect_signature(parser, function, is_kernel);
    function->is_defined = !accept(parser, ";") && !parser->is_finding_exports;
    if (function->is_defined) expect_body(parser);
    close_scope(parser);
    parser->function = NULL;
}

static struct function *expect_declared_function(struct parser *parser) {
    struct symbol symbol = expect_symbol(parser);
    if (symbol.kind != SYMBOL_FUNCTION)
        refuse(parser, "'%.*s' is not a function", QUOTE(symbol.name));
    return parser->module->functions.at[symbol.value];
}

static void expect_alias(struct parser *parser) {
    struct function *alias = expect_declared_function(parser);
    expect(parser, ",");
    struct function *target = expect_declared_function(parser);
    if (alias->is_defined) refuse(parser, "the alias '%s' has a body", alias->name);
    alias->alias = target;
    expect(parser, ";");
}

// The path may be given in two parts, and may be followed by a time and a size.
static void expect_file(struct parser *parser) {
    struct source_file file = {.number = expect_file_number(parser)};
    struct token first = parser->token;
    expect_string(parser);
    struct token second = parser->token;
    bool is_split = second.kind == TOKEN_STRING;
    if (is_split) take_token(parser);
    while (accept(parser, ",")) expect_count(parser, UINT64_MAX);
    size_t size = first.length + (is_split ? second.length : 0);
    file.path = allocate_zeroed(size, 1, "a file name");
    snprintf(file.path, size, "%.*s%s%.*s", first.length - 2, first.text + 1, is_split ? "/" : "",
             is_split ? second.length - 2 : 0, second.text + is_split);
    VECTOR_PUSH(parser->module->files, file);
}

// Sections hold DWARF, of which reports need nothing.
static void skip_section(struct parser *parser) {
    take_token(parser);
    skip_braces(parser);
}

bool accept_definition(struct parser *parser, enum linkage linkage) {
    bool is_kernel = accept(parser, ".entry");
    if (!is_kernel && !accept(parser, ".func")) return accept_variables(parser, linkage);
    expect_function(parser, is_kernel, linkage);
    return true;
}

static void expect_directive(struct parser *parser) {
    enum linkage linkage = accept_linkage(parser);
    if (accept(parser, ".alias"))
        expect_alias(parser);
    else if (accept(parser, ".file"))
        expect_file(parser);
    else if (accept(parser, ".section"))
        skip_section(parser);
    else if (accept(parser, ".pragma"))
        expect_pragma(parser);
    else if (!accept_definition(parser, linkage))
        refuse_token(parser, "a known directive");
}

// The functions from number `first` on are those that one text has declared and no other exports.
static void link_functions(struct parser *parser, size_t first) {
    for (size_t i = first; i < parser->module->functions.count; i++) {
        struct function *function = parser->module->functions.at[i];
        const struct function *target = function->alias ? function->alias : function;
        if (target->is_defined || target->index < first) continue;
        if (!function->alias) function->builtin = builtin_named(function->name);
        if (function->builtin || !function->first_use) continue;
        parser->position.ptx_line = function->first_use;
        refuse(parser, "the function '%s' is used but not defined", target->name);
    }
}

static void expect_text(struct parser *parser, const char *text, unsigned unit) {
    static const char gcc_mark[] = "// BEGIN PREAMBLE";
    size_t first_function = parser->module->functions.count;
    memset(parser->known, 0, sizeof parser->known);
    start_text(parser, text, unit);
    open_scope(parser);
    expect_header(parser);
    parser->module->needs_lockstep |=
        parser->target < 70 || !strncmp(text, gcc_mark, strlen(gcc_mark));
    while (parser->token.kind != TOKEN_END) expect_directive(parser);
    link_functions(parser, first_function);
    close_scope(parser);
}

static bool parse(struct parser *parser, const char *const texts[], size_t count) {
    if (setjmp(parser->failure)) return false;
    open_scope(parser);
    if (count > 1) declare_exports(parser, texts, count);
    for (size_t i = 0; i < count; i++) expect_text(parser, texts[i], count > 1 ? i + 1 : 0);
    return true;
}

struct module *module_load(const char *const texts[], size_t count, struct device_memory *memory,
                           const struct model *model, struct load_error *error) {
    struct module *module = NEW(struct module);
    module->memory = memory;
    module->model = model;
    module->code_address = memory_reserve((uint64_t)MAX_FUNCTIONS * FUNCTION_ADDRESS_STEP);
    *error = (struct load_error){.kind = LOAD_MALFORMED};

    struct parser *parser = NEW(struct parser);
    parser->module = module;
    parser->error = error;
    bool is_loaded = parse(parser, texts, count);
    free(parser->heading.results.at);
    free(parser->heading.parameters.at);
    free(parser->symbols.at);
    free(parser->scopes.at);
    free(parser->label_uses.at);
    free(parser->exports.at);
    free(parser->slot_bytes.at);
    free(parser);
    if (is_loaded) return module;
    module_free(module);
    return NULL;
}
