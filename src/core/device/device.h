// Device numbers and the memory routines. The host is the device after the last offload device.
#pragma once

#include "core/device/provider.h"

// Numbers that name a device by its role. The first is omp_initial_device.
enum { DEVICE_NUMBER_HOST = -1, DEVICE_NUMBER_DEFAULT = -5 };

enum { NO_DEVICE = -2 }; // From device_resolve, besides PROVIDER_HOST and the provider's devices.

void device_attach(const struct offload_provider *provider);

// NULL until the offload library attaches; never NULL once device_resolve has given a device.
const struct offload_provider *device_provider(void);

// The offload devices, which is also the host's number.
int device_count(void);

// default-device-var.
int device_default(void);

// Whether offload is mandatory and there is no device, and the program has not chosen the host.
bool device_default_is_missing(void);

// What a program's device number names. One that names nothing gives NO_DEVICE, or under
// OMP_TARGET_OFFLOAD=mandatory ends the program with a message that names `user`.
int device_resolve(int number, const char *user);

// The unique name of a device that device_resolve gave, and back to a program's device number.
const char *device_uid(int device);
int device_find_uid(const char *uid); // NO_DEVICE when there is none.

// These take a device that device_resolve gave, which may be the host.
void *device_allocate(int device, size_t size, const void *caller);
void device_release(int device, void *address, const void *caller);
bool device_fill(int device, void *address, int byte, size_t size, bool nowait, const void *caller);
bool device_copy(const struct device_copy *copy, const void *caller);

// Whether both sides have an address, and no offset into them overflows.
bool device_copy_is_valid(const struct device_copy *copy);
