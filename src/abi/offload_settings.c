// Gives the offload library a device's settings, so that the environment is read in one place.
#include "abi/export.h"
#include "config/settings.h"

PRIVATE_ENTRY(void, heddle_device_settings, int device, struct settings *values) {
    *values = settings_of_device(device);
    // A device without values of its own takes the host's, as with LLVM's library.
    if (values->num_teams == 0) values->num_teams = settings.num_teams;
    if (values->teams_thread_limit == 0) values->teams_thread_limit = settings.teams_thread_limit;
}
