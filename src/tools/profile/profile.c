// Starts and stops the recorder: for the whole life of a process, or at the program's request.
#include "tools/profile/profile.h"

#include <errno.h>
#include <string.h>

#include "abi/export.h"
#include "base/message.h"
#include "core/mutex.h"
#include "os/mutex.h"
#include "tools/profile/listener.h"

static struct os_mutex switch_lock;
static bool is_on_request; // Under the lock.

void profile_attach(void) {
    if (!settings.profile) return;
    int error = recorder_start(settings.profile, true);
    if (error == ENOSYS) {
        warn_user("HEDDLE_PROFILE is ignored: the profiler runs only on Linux");
    } else if (error) {
        warn_user("this process is not profiled: HEDDLE_PROFILE=%s is not a recording of a "
                  "running `heddle profile`, or is a damaged one (%s)",
                  settings.profile, strerror(error));
    } else {
        hooks_observe(profile_listen);
    }
}

// `path` is what `heddle profile --parent` prints. Returns 0 or an errno value.
PRIVATE_ENTRY(int, heddle_profile_start, const char *path) {
    thread_current();
    os_mutex_lock(&switch_lock);
    int error = recorder_start(path, false);
    if (!error) {
        is_on_request = true;
        hooks_observe(profile_listen);
        mutex_start();
        recorder_current(); // The command begins to watch a process when it has a record.
    }
    os_mutex_unlock(&switch_lock);
    return error;
}

PRIVATE_ENTRY(void, heddle_profile_stop, void) {
    os_mutex_lock(&switch_lock);
    if (is_on_request) {
        is_on_request = false;
        hooks_observe(NULL);
        mutex_start();
        recorder_stop();
    }
    os_mutex_unlock(&switch_lock);
}
