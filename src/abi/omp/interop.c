// The routines that read an interop object.
#include "abi/omp/foreign.h"
#include "abi/omp/routine.h"

// A property's value, and its type as the code that a routine for another type reports.
struct property {
    omp_interop_rc_t type;
    intptr_t value;
    const char *description;
};

static bool is_property(omp_interop_property_t id) { return id >= omp_ipr_first && id < 0; }

static struct property property_of(omp_interop_t handle, omp_interop_property_t id) {
    const struct interop *interop = (const struct interop *)handle;
    if (!is_property(id)) return (struct property){.type = omp_irc_out_of_range};
    if (!interop) return (struct property){.type = omp_irc_empty};
#define INTEGER(field, type) ((struct property){omp_irc_type_int, interop->field, type})
#define STRING(field)                                                                              \
    ((struct property){omp_irc_type_str, (intptr_t)interop->field, "const char *"})
#define POINTER(field)                                                                             \
    ((struct property){omp_irc_type_ptr, (intptr_t)interop->field, interop->field##_type})
    switch (id) {
    case omp_ipr_fr_id: return INTEGER(runtime_id, "omp_interop_fr_t");
    case omp_ipr_fr_name: return STRING(runtime_name);
    case omp_ipr_vendor: return INTEGER(vendor_id, "int");
    case omp_ipr_vendor_name: return STRING(vendor_name);
    case omp_ipr_device_num: return INTEGER(device_number, "int");
    case omp_ipr_device: return INTEGER(device, interop->device_type);
    case omp_ipr_device_context: return POINTER(context);
    case omp_ipr_targetsync:
        if (interop->targetsync) return POINTER(targetsync);
        break;
    default: break;
    }
    return (struct property){.type = omp_irc_no_value};
}

static intptr_t read_as(omp_interop_rc_t type, omp_interop_t interop, omp_interop_property_t id,
                        omp_interop_code_ *code) {
    struct property property = property_of(interop, id);
    if (code) *code = property.type == type ? omp_irc_success : property.type;
    return property.type == type ? property.value : 0;
}

// Heddle adds no properties to the standard's.
ROUTINE("GOMP_5.1.3", int, omp_get_num_interop_properties, UNUSED omp_interop_t interop) {
    return 0;
}

#define READER(result, name, type)                                                                 \
    ROUTINE("GOMP_5.1.3", result, name, omp_interop_t interop, omp_interop_property_t id,          \
            omp_interop_code_ *code) {                                                             \
        if (interop) RETURN_IF_FOREIGN(name, interop, id, code);                                   \
        return (result)read_as(type, interop, id, code);                                           \
    }

READER(omp_intptr_t, omp_get_interop_int, omp_irc_type_int)
READER(void *, omp_get_interop_ptr, omp_irc_type_ptr)
READER(const char *, omp_get_interop_str, omp_irc_type_str)

ROUTINE("GOMP_5.1.3", const char *, omp_get_interop_name, UNUSED omp_interop_t interop,
        omp_interop_property_t id) {
    static const char names[][16] = {"fr_id",       "fr_name",        "vendor",
                                     "vendor_name", "device_num",     "platform",
                                     "device",      "device_context", "targetsync"};
    return is_property(id) ? names[omp_ipr_fr_id - id] : NULL;
}

ROUTINE("GOMP_5.1.3", const char *, omp_get_interop_type_desc, omp_interop_t interop,
        omp_interop_property_t id) {
    if (interop) RETURN_IF_FOREIGN(omp_get_interop_type_desc, interop, id);
    return property_of(interop, id).description;
}

ROUTINE("GOMP_5.1.3", const char *, omp_get_interop_rc_desc, UNUSED omp_interop_t interop,
        omp_interop_rc_t code) {
    switch (code) {
    case omp_irc_no_value: return "the property has no value";
    case omp_irc_success: return "success";
    case omp_irc_empty: return "the object is omp_interop_none";
    case omp_irc_out_of_range: return "there is no such property";
    case omp_irc_type_int: return "the property is an integer: use omp_get_interop_int";
    case omp_irc_type_ptr: return "the property is a pointer: use omp_get_interop_ptr";
    case omp_irc_type_str: return "the property is a string: use omp_get_interop_str";
    case omp_irc_other: return "the property cannot be read";
    default: return NULL;
    }
}
