// Device information routines.
#include <string.h>

#include "abi/gomp/libgomp.h"
#include "abi/omp/foreign.h"
#include "abi/omp/routine.h"
#include "core/thread.h"

// The values of omp_invalid_device.
enum { GNU_INVALID_DEVICE = -4, LLVM_INVALID_DEVICE = -2 };

static int count_devices(void) {
    static _Atomic bool has_looked;
    thread_for_query();
    libgomp_attach_if_only_data(&has_looked, NULL);
    return device_count();
}

// The host's number is the number of other devices.
GNU_FORM("OMP_4.0", int, omp_get_num_devices, void) { return count_devices(); }
GNU_FORM("OMP_4.5", int, omp_get_initial_device, void) { return count_devices(); }
GNU_FORM("OMP_5.0.2", int, omp_get_device_num, void) { return count_devices(); }

LLVM_FORM(int, omp_get_num_devices, void) {
    RETURN_IF_FOREIGN(omp_get_num_devices);
    return count_devices();
}
EXPORT_AS(llvm_omp_get_num_devices, "omp_get_initial_device@VERSION");
EXPORT_AS(llvm_omp_get_num_devices, "omp_get_device_num@VERSION");

ROUTINE("OMP_4.0", int, omp_is_initial_device, void) {
    thread_for_query();
    return true;
}

ROUTINE("OMP_4.0", void, omp_set_default_device, int device) {
    if (device != DEVICE_NUMBER_DEFAULT) icvs_modify(thread_current())->default_device = device;
}

// An offload library gives its own reason for having no device 0.
GNU_FORM("OMP_4.0", int, omp_get_default_device, void) {
    return !device_provider() && device_default_is_missing() ? GNU_INVALID_DEVICE
                                                             : device_default();
}

LLVM_FORM(int, omp_get_default_device, void) { return device_default(); }

// The two runtimes have different names for the host, and libomp leads back to its number.
static const char LLVM_HOST_UID[] = "HOST";

static int device_from_uid(const char *uid, int host, int invalid) {
    if (!uid) return invalid;
    int device = strcmp(uid, LLVM_HOST_UID) == 0 ? PROVIDER_HOST : device_find_uid(uid);
    return device == NO_DEVICE ? invalid : device == PROVIDER_HOST ? host : device;
}

GNU_FORM("GOMP_6.0", int, omp_get_device_from_uid, const char *uid) {
    return device_from_uid(uid, DEVICE_NUMBER_HOST, GNU_INVALID_DEVICE);
}

LLVM_FORM(int, omp_get_device_from_uid, const char *uid) {
    RETURN_IF_FOREIGN(omp_get_device_from_uid, uid);
    return device_from_uid(uid, device_count(), LLVM_INVALID_DEVICE);
}
EXPORT_LLVM(llvm_omp_get_device_from_uid, ompc_get_device_from_uid);

static const char *uid_from_device(int number, const char *host) {
    RETURN_IF_FOREIGN(omp_get_uid_from_device, number);
    int device = device_resolve(number, "omp_get_uid_from_device");
    return device == NO_DEVICE ? NULL : device == PROVIDER_HOST ? host : device_uid(device);
}

GNU_FORM("GOMP_6.0", const char *, omp_get_uid_from_device, int number) {
    return uid_from_device(number, device_uid(PROVIDER_HOST));
}

LLVM_FORM(const char *, omp_get_uid_from_device, int number) {
    return uid_from_device(number, LLVM_HOST_UID);
}
