#include "os/signals.h"

#include <signal.h>

#include "base/compiler.h"

_Static_assert(sizeof(sigset_t) <= sizeof(struct os_signal_mask), "the system's mask fits");

static bool blocks_none;

void os_never_block_signals(void) { blocks_none = true; }

void os_signals_block(struct os_signal_mask *previous) {
    static const int held_back[] = {SIGHUP,   SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGCHLD,
                                    SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(held_back); i++) sigaddset(&blocked, held_back[i]);
    pthread_sigmask(SIG_BLOCK, blocks_none ? NULL : &blocked, (sigset_t *)previous);
}

void os_signals_get(struct os_signal_mask *mask) {
    pthread_sigmask(SIG_BLOCK, NULL, (sigset_t *)mask);
}

void os_signals_restore(const struct os_signal_mask *previous) {
    pthread_sigmask(SIG_SETMASK, (const sigset_t *)previous, NULL);
}
