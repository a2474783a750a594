// The instruction set: each file here has the handlers of one family, and the table of its forms.
#pragma once

#include "vgpu/ptx/module.h"

// Groups of modifiers that several tables use.
#define INTEGERS "u16|u32|u64|s16|s32|s64"
#define BIT_TYPES "b16|b32|b64"
#define HALVES "f16|f16x2|bf16|bf16x2"
#define ROUNDINGS "rn|rz|rm|rp"
#define SHARED "shared|shared::cta|shared::cluster"
#define SCOPES "cta|cluster|gpu|sys"

extern const struct form integer_forms[], bit_forms[], float_forms[], comparison_forms[],
    conversion_forms[], transfer_forms[], atomic_forms[], control_forms[], collective_forms[];

// All the tables, and then NULL.
extern const struct form *const instruction_set[];

handler run_branch; // By constant[0] instructions.

// These have a syntax of their own, and no forms.
handler run_branch_if;      // By constant[0] instructions, if operand 1 holds.
handler run_indexed_branch; // Operand 0 picks among constant[2] targets from number constant[1].
handler run_call; // constant[1] numbers the function's calls; operand 0 may be the callee.
handler run_return;
handler
    run_wide_address; // Checks operand 1 as the address of 32 bytes, and copies it to operand 0.

// If the name is that of a special register, makes `in` read it into its first operand.
bool special_register_decode(const char *name, size_t length, struct instruction *in);

// NULL unless the driver provides the function.
builtin *builtin_named(const char *name);

// Defines a handler that writes `expression` to its first operand. In it, `a`, `b` and `c` are the
// next three operands, with arbitrary upper bits.
#define COMPUTE(name, expression)                                                                  \
    static const struct instruction *name(struct thread *thread, const struct instruction *in) {   \
        UNUSED uint64_t a = source(thread, in, 1);                                                 \
        UNUSED uint64_t b = source(thread, in, 2);                                                 \
        UNUSED uint64_t c = source(thread, in, 3);                                                 \
        return result(thread, in, (expression));                                                   \
    }

static inline unsigned width(const struct instruction *in) { return types[in->type[0]].bits; }

static inline bool is_signed(const struct instruction *in) {
    return types[in->type[0]].kind == KIND_SIGNED;
}
