// What the parts of the PTX parser share. Decoding takes one pass over the text; an error leaves
// through refuse(), so everything allocated on the way belongs to the parser or to its module.
#pragma once

#include <setjmp.h>

#include "vgpu/ptx/module.h"

struct token {
    enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } kind;
    const char *text;
    int length;
    uint32_t line;
};

// For "%.*s": the start of a token.
#define QUOTE(token) ((token).length < 120 ? (token).length : 120), (token).text

enum symbol_kind {
    SYMBOL_REGISTER,  // `slot`.
    SYMBOL_VARIABLE,  // At registers[slot] + `value` in `space`.
    SYMBOL_PARAMETER, // A variable of `count` bytes in .param.
    SYMBOL_UNDEFINED, // An .extern variable.
    SYMBOL_FUNCTION,  // `value` is its index.
    SYMBOL_LABEL,     // `value` is the instruction's number.
    SYMBOL_TARGETS,   // `count` of the function's branch targets, from number `value`.
    SYMBOL_PROTOTYPE,
};

struct symbol {
    struct token name;
    enum symbol_kind kind;
    enum type type;
    enum space space;
    uint32_t slot, count;
    uint32_t copies;      // A register or a parameter that is declared as %name<copies>, or else 0.
    uint32_t vector;      // The elements of a register, each in a slot of its own.
    unsigned char *bytes; // Of a .global or .const variable.
    uint32_t shared_index; // One more than its index in the module's shared variables, or 0.
    uint64_t value;
    uint32_t shadowed; // One more than the index of the next symbol in its hash bucket, or 0.
};

// A use of a label that may be defined further on.
struct label_use {
    struct token name;
    bool in_table;
    uint32_t index; // Of the instruction, or in the function's branch targets.
};

// A place in one of several texts at which something is exported.
struct export {
    struct token start; // Its linkage.
    unsigned unit;
};

struct scope {
    size_t first_symbol, first_label_use;
    uint32_t parameter_top;  // Where the next .param variable could go.
    uint32_t parameter_peak; // The highest offset that this block or one inside it has used.
};

enum { SYMBOL_BUCKETS = 4096, KNOWN_MNEMONICS = 512 };

// A mnemonic that has been decoded before.
struct known_mnemonic {
    struct token text;
    const struct form *form;
    struct instruction instruction;
};

struct parser {
    const char *at;
    uint32_t line;
    struct token token; // The next one; `at` is after it.
    struct module *module;
    struct function *function; // Being defined, or NULL.
    struct function heading;   // Holds a signature until it is known whose it is.
    struct position position;
    unsigned version, target; // As the header gives them: 80 for PTX 8.0, and for sm_80.
    unsigned
        unit; // Which of the texts that are linked is being read, from 1; 0 if there is only one.
    bool is_finding_exports;
    VECTOR(uint8_t) slot_bytes; // What each register of the function takes on hardware.
    unsigned sites;
    VECTOR(struct symbol) symbols;
    VECTOR(struct scope) scopes;
    VECTOR(struct label_use) label_uses;
    VECTOR(struct export) exports;
    uint32_t buckets[SYMBOL_BUCKETS];
    struct known_mnemonic known[KNOWN_MNEMONICS];
    struct load_error *error;
    jmp_buf failure;
};

// lexer.c

_Noreturn void refuse(struct parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void refuse_token(struct parser *parser, const char *expected);

struct token take_token(struct parser *parser);
void rewind_to(struct parser *parser, struct token token);
bool token_is(struct token token, const char *text);
bool tokens_equal(struct token a, struct token b);
uint32_t token_hash(struct token token);
bool accept(struct parser *parser, const char *text);
void expect(struct parser *parser, const char *text);
bool at_name(const struct parser *parser);
struct token expect_name(struct parser *parser);

// literals.c

struct literal {
    enum type type; // TYPE_B64 for an integer, TYPE_F32 or TYPE_F64.
    uint64_t bits;
};
struct literal expect_literal(struct parser *parser);
uint64_t literal_as(struct parser *parser, struct literal literal, enum type type);
uint64_t expect_count(struct parser *parser, uint64_t max);

// Any number of "+ n" and "- n".
uint64_t accept_offset(struct parser *parser);

// symbols.c

void open_scope(struct parser *parser);
void close_scope(struct parser *parser);
void declare(struct parser *parser, struct symbol symbol);
bool find_symbol(const struct parser *parser, struct token name, struct symbol *symbol);

// Symbols that are exported from one of several texts lie in the outermost scope, and a text's own
// in the next. These look in one of the two.
bool find_export(const struct parser *parser, struct token name, struct symbol *symbol);
bool find_in_current_scope(const struct parser *parser, struct token name, struct symbol *symbol);

struct symbol expect_symbol(struct parser *parser);
void use_label(struct parser *parser, struct token name, bool in_table, size_t index);

// The constant part of a symbol's address. Notes that the function being defined uses it.
uint64_t use_address(struct parser *parser, const struct symbol *symbol);

// link.c

enum linkage { LINKAGE_PRIVATE, LINKAGE_EXTERN, LINKAGE_VISIBLE, LINKAGE_WEAK };
enum linkage accept_linkage(struct parser *parser);

// Makes the parser read a text from its start.
void start_text(struct parser *parser, const char *text, unsigned unit);

// Declares all that the texts export, so that each can use what a later one defines.
void declare_exports(struct parser *parser, const char *const texts[], size_t count);

// Whether the export that a definition of `name` would make is there already. That is refused
// unless the definition is weak.
bool is_overridden(struct parser *parser, struct token name, enum linkage linkage);

// Takes the braces that come next, with all that is in them.
void skip_braces(struct parser *parser);

// Each text numbers its source files on its own.
uint32_t expect_file_number(struct parser *parser);

// load.c

// Takes a function or a variable at the top of a text, after its linkage.
bool accept_definition(struct parser *parser, enum linkage linkage);

// frame.c

// Of parser->function, once its body has been read.
uint32_t estimate_frame(const struct parser *parser);

// variables.c

// Takes a declaration if one comes next, with its semicolon.
bool accept_variables(struct parser *parser, enum linkage linkage);

// Takes one formal parameter of parser->function.
struct place expect_parameter(struct parser *parser);

// operands.c

struct operand {
    enum { OPERAND_REGISTER, OPERAND_LITERAL, OPERAND_ADDRESS, OPERAND_SINK, OPERAND_LABEL } kind;
    struct token token;
    enum type type;   // Of the register or literal.
    enum space space; // Of the variable whose address it is.
    bool is_computed; // A register with "!" or an offset, or a special one: not a destination.
    uint32_t slot, vector;
    uint64_t constant;
};
struct operand expect_operand(struct parser *parser);

// Checks that the operand can be read as, or can take, a value of the type.
void check_source(struct parser *parser, struct operand *operand, enum type type);
void check_destination(struct parser *parser, struct operand *operand, enum type type);

// forms.c

// Refuses an unknown instruction before its operands, which may have a syntax of their own.
void require_known_mnemonic(struct parser *parser, struct token mnemonic);

// Finds the form of `mnemonic` and fills in its modifiers. `shape` has a letter for each operand
// as written: 'm' in brackets, 'v' in braces, or else 's'.
const struct form *match_form(struct parser *parser, struct token mnemonic, const char *shape,
                              struct instruction *in);

// target.c

// Takes .version, .target and .address_size, and refuses what the device cannot run.
void expect_header(struct parser *parser);

// Refuses an instruction that is newer than the header's version or target.
void require_available(struct parser *parser, struct token mnemonic, const char *shape);

// decode.c

// Appends to the function being defined.
void emit(struct parser *parser, struct instruction in);
void expect_instruction(struct parser *parser, struct token mnemonic);

// body.c

void expect_body(struct parser *parser);
