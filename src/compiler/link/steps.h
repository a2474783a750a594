// The steps of the device link. main.c has their order.
#pragma once

#include "compiler/ir.h"

// These five need the code exactly as the compiler emitted it.
void mend_emitted_code(void); // mends.c
void fortran_prepare(void);
void reductions_rewrite(void);
void loops_fuse(void);
void regions_adapt(void);

// Gives each local the cheapest memory in which all its users reach it.
void locals_share(void);
// Does so again for those on the data-sharing stack, of which inlining has shown more.
void locals_settle(void);

// Whether OpenMPOpt has a generic kernel to convert.
bool regions_may_convert(void);
// Once the kernels' modes are final: calls the runtime in its own way, and gives workers a loop.
void regions_lower(void);

void mend_math(void);         // mends.c
void mend_atomics(void);      // mends.c
void mend_initializers(void); // mends.c
void indirect_translate(void);

// After the runtime has been inlined. The first says whether it changed anything.
bool state_fold(const struct set *spmd_kernels);
void barriers_remove(void);

// The first of these comes before the runtime is linked, and the second at the end.
void needs_survey_frames(void);
void needs_record(void);

// refuse.c. Each fault is an error with a source line. The result says whether there was none.
bool refuse_faults(void);

// Runs passes of LLVM's, in the syntax of `opt -passes`.
void run_passes(const char *passes);
