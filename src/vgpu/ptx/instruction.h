// A decoded instruction, and the tables that say how to decode one.
#pragma once

#include "vgpu/ptx/types.h"

struct thread;
struct instruction;

// Executes one instruction. Returns the next, or NULL when the thread's turn is over.
typedef const struct instruction *handler(struct thread *thread, const struct instruction *in);

// Parameters live on the stack, so .param is SPACE_LOCAL.
enum space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONST, SPACE_SHARED, SPACE_LOCAL, SPACE_COUNT };

enum rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_NEAREST_AWAY };

// A comparison is the set of relations for which it holds.
enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

enum flag {
    FLAG_FTZ = 1 << 0,
    FLAG_SAT = 1 << 1,
    FLAG_RELU = 1 << 2,
    FLAG_SATFINITE = 1 << 3,
    FLAG_INTEGRAL = 1 << 4, // Rounds to an integer.
    FLAG_HIGH = 1 << 5,
    FLAG_CARRY_OUT = 1 << 6,
    FLAG_CLAMP = 1 << 7,
    FLAG_SHIFT_AMOUNT = 1 << 8,
    FLAG_ALIGNED = 1 << 9,
    FLAG_SYNCHRONIZING = 1 << 10, // An access that expects other threads to use the same place.
    FLAG_ACQUIRE = 1 << 11,
    FLAG_RELEASE = 1 << 12,
    FLAG_TEAM_SCOPE = 1 << 13,
};

// X(word, enumerator) for the modifiers that select one of an instruction's operations.
// clang-format off
#define PTX_OPERATIONS(X)                                                                          \
    X("and", AND) X("or", OR) X("xor", XOR) X("add", ADD) X("inc", INC) X("dec", DEC)              \
    X("min", MIN) X("max", MAX) X("exch", EXCH) X("cas", CAS) X("popc", POPC) X("up", UP)          \
    X("down", DOWN) X("bfly", BFLY) X("idx", IDX) X("all", ALL) X("any", ANY) X("uni", UNI)        \
    X("ballot", BALLOT) X("arrive", ARRIVE) X("l", LEFT) X("f4e", F4E) X("b4e", B4E)               \
    X("rc8", RC8) X("ecl", ECL) X("ecr", ECR) X("rc16", RC16) X("finite", FINITE)                  \
    X("infinite", INFINITE) X("number", NUMBER) X("notanumber", NOT_A_NUMBER) X("normal", NORMAL)  \
    X("subnormal", SUBNORMAL)
// clang-format on

#define OPERATION_ENUMERATOR(word, id) OP_##id,
enum operation { OP_NONE, PTX_OPERATIONS(OPERATION_ENUMERATOR) };

// The registers that every frame starts with.
enum {
    SLOT_ZERO,
    SLOT_PARAMETERS, // Local address of the frame's .param variables.
    SLOT_LOCALS,     // Local address of its .local variables.
    SLOT_SPECIAL,    // The special register that the next instruction names.
    SLOT_SINK,       // Takes unwanted results; two slots wide, as a .b128 register is.
    FIRST_FREE_SLOT = SLOT_SINK + 2,
};

enum { MAX_OPERANDS = 6, MAX_TYPES = 3, ACCESS_SITES = 256 };

// Operand i has the value registers[slot[i]] + constant[i]. That one form covers registers,
// literals, addresses with an offset and, since only the lowest bit of a predicate counts, `!p`.
// Bits above an operand's type are arbitrary: readers extend, writers need not.
struct instruction {
    handler *run;
    uint8_t type[MAX_TYPES];
    uint8_t space, rounding, comparison, operation;
    uint8_t vector;        // Number of elements.
    uint8_t address_bits;  // Width of the address operand.
    uint8_t site;          // Which entry of the allocation cache this access uses.
    uint8_t operand_count; // With each element of a vector counted.
    uint16_t flags;
    uint32_t slot[MAX_OPERANDS];
    uint64_t constant[MAX_OPERANDS];
};

// One form of an instruction. The first form that fits is taken; a table ends with a zeroed row.
//
// `modifiers` lists groups, separated by spaces, of which one word each must be present: "a|b"
// offers a choice, and "?" at the end makes the group optional. Only types have an order.
//
// `operands` has a letter for each operand:
//   d  destination of the first type      a b c  source of the first, second or third type
//   D  32-bit destination                 u      32-bit source
//   P  predicate destination              p      predicate source
//   W  destination of twice the width     w      source of twice the width
//   V  destination, a vector with .vN     v      source, a vector with .vN
//   X  parts to unpack into               x      parts to pack
//   m  address in brackets                l      label
//   |  "|p" after a destination, which is always decoded (as a sink if it is not written)
struct form {
    const char *opcode, *modifiers, *operands;
    handler *run;
};
