// The loader tells a DLL of the end of each thread, and of the process. It holds its lock
// meanwhile, and in the second case it has already stopped all other threads, wherever they were.
#include "os/lifetime.h"

#include "base/alloc.h"
#include "base/atomic.h"
#include "os/windows/swap.h"

enum { MOST_KEYS = 8, MOST_ROUNDS = 4 };

static _Atomic unsigned key_count;
static _Atomic(void (*)(void *)) key_handlers[MOST_KEYS];
static _Thread_local void *key_values[MOST_KEYS];

bool os_key_create(struct os_key *key, void (*on_exit)(void *value)) {
    key->index = add_relaxed(&key_count, 1);
    if (key->index >= MOST_KEYS) return false;
    store_release(&key_handlers[key->index], on_exit);
    return true;
}

void *os_key_get(struct os_key key) { return key_values[key.index]; }

bool os_key_set(struct os_key key, void *value) {
    key_values[key.index] = value;
    return true;
}

// A handler may set a value again, and so gets a few more rounds.
static void end_thread(void) {
    for (unsigned i = 0; i < MOST_ROUNDS * MOST_KEYS; i++) {
        void *value = key_values[i % MOST_KEYS];
        if (!value) continue;
        key_values[i % MOST_KEYS] = NULL;
        load_acquire (&key_handlers[i % MOST_KEYS])(value);
    }
}

void os_on_fork(UNUSED void (*before)(void), UNUSED void (*in_parent)(void),
                UNUSED void (*in_child)(void)) {}

struct exit_handler {
    void (*function)(void);
    struct exit_handler *earlier;
};

static _Atomic(struct exit_handler *) exit_handlers;

static int run_latest_exit_handler(void) {
    struct exit_handler *latest = load_acquire(&exit_handlers);
    while (latest && !cas_acq_rel(&exit_handlers, &latest, latest->earlier)) continue;
    if (latest) latest->function();
    return 0;
}

static void register_with(const wchar_t *c_library, const char *routine) {
    HMODULE module = GetModuleHandleW(c_library);
    void (*add)(int (*)(void)) = module ? (void *)GetProcAddress(module, routine) : NULL;
    if (add) add(run_latest_exit_handler);
}

// A DLL's own atexit would run the handler after the other threads have been stopped. The `exit` of
// the program's C library runs it before, and the program may have either of two.
void os_at_exit(void (*handler)(void)) {
    struct exit_handler *added = allocate_zeroed(1, sizeof *added, "an exit handler");
    *added = (struct exit_handler){handler, load_relaxed(&exit_handlers)};
    while (!cas_release(&exit_handlers, &added->earlier, added)) continue;
    register_with(L"ucrtbase.dll", "_crt_atexit");
    register_with(L"msvcrt.dll", "_onexit");
}

NTSYSAPI BOOLEAN NTAPI RtlDllShutdownInProgress(void);

bool os_other_threads_are_gone(void) { return RtlDllShutdownInProgress(); }

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, UNUSED void *reserved) {
    // The library is never unloaded: its workers may outlive the plugin that loaded it.
    if (reason == DLL_PROCESS_ATTACH) {
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                           (const wchar_t *)self, &self);
        swap_if_injected();
    }
    if (reason == DLL_THREAD_DETACH) end_thread();
    // These are left when the program has called ExitProcess itself.
    while (reason == DLL_PROCESS_DETACH && load_acquire(&exit_handlers)) run_latest_exit_handler();
    return TRUE;
}
