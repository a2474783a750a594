#include "core/device/device.h"

#include <string.h>

#include "base/atomic.h"
#include "base/message.h"
#include "config/settings.h"
#include "core/thread.h"

static const char HOST_UID[] = "OMP_INITIAL_DEVICE";

// Written from constructors. The offload library takes the place of libgomp, if both come.
static _Atomic(const struct offload_provider *) attached;

void device_attach(const struct offload_provider *provider) { store_release(&attached, provider); }

const struct offload_provider *device_provider(void) { return load_acquire(&attached); }

int device_count(void) {
    const struct offload_provider *provider = device_provider();
    return provider ? provider->device_count() : 0;
}

bool device_default_is_missing(void) {
    return thread_current()->task->icvs->default_device == DEFAULT_DEVICE_UNSET &&
           settings.target_offload == OFFLOAD_MANDATORY && !settings.default_device_given &&
           device_count() == 0;
}

int device_default(void) {
    int chosen = thread_current()->task->icvs->default_device;
    return chosen == DEFAULT_DEVICE_UNSET ? settings.default_device : chosen;
}

int device_resolve(int number, const char *user) {
    if (number == DEVICE_NUMBER_DEFAULT) number = device_default();
    if (number == DEVICE_NUMBER_HOST) return PROVIDER_HOST;
    int count = device_count();
    if (number == count) return PROVIDER_HOST;
    if (number >= 0 && number < count) return number;
    settings_load();
    if (settings.target_offload == OFFLOAD_MANDATORY)
        fatal("%s: there is no device %d, and OMP_TARGET_OFFLOAD is mandatory", user, number);
    return NO_DEVICE;
}

const char *device_uid(int device) {
    return device == PROVIDER_HOST ? HOST_UID : device_provider()->device_uid(device);
}

int device_find_uid(const char *uid) {
    for (int device = PROVIDER_HOST, count = device_count(); device < count; device++) {
        const char *candidate = device_uid(device);
        if (candidate && strcmp(candidate, uid) == 0) return device;
    }
    return NO_DEVICE;
}
