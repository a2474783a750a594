#include "vgpu/ptx/types.h"

#include <string.h>

#define TYPE_INFO(id, name, kind, ...) [TYPE_##id] = {name, KIND_##kind, __VA_ARGS__},
const struct type_info types[TYPE_COUNT] = {[TYPE_NONE] = {"", KIND_BITS, 32, 1, 0, 0},
                                            PTX_TYPES(TYPE_INFO)};

enum type type_named(const char *text, size_t length) {
    for (enum type type = TYPE_PRED; length && type < TYPE_COUNT; type++) {
        const char *name = types[type].name;
        if (name[0] == text[0] && !strncmp(name, text, length) && !name[length]) return type;
    }
    return TYPE_NONE;
}
