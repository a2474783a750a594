// Gives the offload library a device's settings, so that the environment is read in one place.
#include "abi/export.h"
#include "config/settings.h"

PRIVATE_ENTRY(void, heddle_device_settings, int device, struct settings *values) {
    *values = settings_of_device(device);
}
