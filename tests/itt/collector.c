// A collector that prints each ITT call. With -DBY_NAME it only exports its functions, as early
// collectors did; otherwise it fills the runtime's table.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct named {
    int flags;
    const char *name;
};

struct id {
    uint64_t words[3];
};

static _Thread_local char thread[32];
static const char *marks[256];
static _Atomic int mark_count;

#define LOG(format, ...) printf("%s|" format "\n", thread, __VA_ARGS__)

int __itt_thr_name_set(const char *name, int length) {
    snprintf(thread, sizeof thread, "%.*s", length, name);
    return LOG("%s", "name") < 0;
}

uint64_t __itt_get_timestamp(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

void __itt_frame_submit_v3(const struct named *domain, void *id, uint64_t begin, uint64_t end) {
    LOG("frame|%s|%" PRIu64 "|%" PRIu64, id ? "with an id" : domain->name, begin, end);
}

void __itt_metadata_add(const struct named *domain, struct id id, const char *const *key, int type,
                        size_t count, const uint64_t *data) {
    char text[128] = "";
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "|%" PRIu64, data[i]);
    LOG("metadata|%s %s %d %" PRIu64 "%s", domain->name, *key, type, id.words[0], text);
}

void __itt_sync_create(void *object, const char *type, const char *name, int attribute) {
    LOG("create|%p|%s|%s|%d", object, type, name ? name : "", attribute);
}

void __itt_sync_destroy(void *object) { LOG("destroy|%p", object); }
void __itt_sync_prepare(void *object) { LOG("prepare|%p", object); }
void __itt_sync_cancel(void *object) { LOG("cancel|%p", object); }
void __itt_sync_acquired(void *object) { LOG("acquired|%p", object); }
void __itt_sync_releasing(void *object) { LOG("releasing|%p", object); }

int __itt_mark_create(const char *name) {
    int number = mark_count++ % 256;
    marks[number] = strdup(name);
    return number;
}

int __itt_mark(int number, const char *text) { return LOG("mark|%s", text ?: marks[number]) < 0; }
int __itt_mark_off(int number) { return LOG("mark off|%s", marks[number]) < 0; }

void *__itt_stack_caller_create(void) {
    LOG("%s", "stitch");
    return marks;
}

void __itt_stack_caller_destroy(void *caller) { LOG("unstitch|%d", caller == marks); }
void __itt_stack_callee_enter(void *caller) { LOG("enter|%d", caller == marks); }
void __itt_stack_callee_leave(void *caller) { LOG("leave|%d", caller == marks); }

struct named *__itt_domain_create(const char *name) {
    struct named *domain = malloc(sizeof *domain);
    *domain = (struct named){1, strdup(name)};
    return domain;
}

const char **__itt_string_handle_create(const char *text) {
    const char **handle = malloc(sizeof *handle);
    *handle = strdup(text);
    return handle;
}

#ifdef BY_NAME
const char *__itt_api_version(void) { return "a test"; }
#else
#include <dlfcn.h>

struct table {
    unsigned char magic[8];
    long version[3], is_initialized, has_mutex, counter;
    pthread_mutex_t mutex;
    void *library, *error_handler, *path;
    struct call {
        const char *name;
        void **function, *first, *absent;
        int groups;
    } *calls;
};

// The mutex is the runtime's, and collectors take it while the runtime holds it.
void __itt_api_init(struct table *table, int groups) {
    if (table->magic[0] != 0xed || !table->has_mutex || pthread_mutex_trylock(&table->mutex))
        return;
    for (struct call *call = table->calls; call->name; call++) {
        void *function = call->groups & groups ? dlsym(table->library, call->name) : NULL;
        *call->function = function ? function : call->absent;
    }
    pthread_mutex_unlock(&table->mutex);
}
#endif
