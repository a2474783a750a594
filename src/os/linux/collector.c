// ITT's handshake. A collector that has __itt_api_init is handed a description of the program's
// side, and fills in the table itself. An older one only exports its functions.
#include "os/collector.h"

#include <pthread.h>
#include <stddef.h>

#include "os/library.h"

enum { ALL_GROUPS = -1 };

// The layout and version are those of the ITT in libomp, which collectors are known to accept.
static struct description {
    unsigned char magic[8];
    unsigned long major, minor, build;
    long is_initialized, has_mutex, counter;
    pthread_mutex_t mutex;
    void *library, *error_handler, *path;
    struct os_collector_call *calls;
    void *lists[32]; // Of what was made before the handshake. They are empty, with room to spare.
} description = {.magic = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30},
                 .major = 3,
                 .build = 20180723,
                 .has_mutex = 1};

const char *os_collector_load(const char *path, struct os_collector_call calls[]) {
    void *library = os_library_open(path);
    if (!library) return os_library_error();
    void (*initialize)(struct description *, int) = os_symbol(library, "__itt_api_init");
    if (initialize) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
        pthread_mutex_init(&description.mutex, &attributes);
        description.library = library;
        description.calls = calls;
        pthread_mutex_lock(&description.mutex);
        initialize(&description, ALL_GROUPS);
        description.is_initialized = 1;
        pthread_mutex_unlock(&description.mutex);
    }
    const char *refusal = "it has none of ITT's functions that Heddle calls";
    for (struct os_collector_call *call = calls; call->name; call++) {
        if (!initialize) *call->function = os_symbol(library, call->name);
        if (*call->function) refusal = NULL;
    }
    return refusal;
}
