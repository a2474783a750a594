#include "vgpu/isa/isa.h"

const struct form *const instruction_set[] = {
    transfer_forms,   integer_forms, bit_forms,     comparison_forms, float_forms,
    conversion_forms, atomic_forms,  control_forms, collective_forms, NULL};
