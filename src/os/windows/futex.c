#include "os/futex.h"

#include "base/cpu.h"
#include "os/clock.h"
#include "os/windows/system.h"

void futex_wait(_Atomic uint32_t *word, uint32_t value, long limit_ns) {
    DWORD saved = GetLastError();
    WaitOnAddress((void *)word, &value, sizeof value,
                  limit_ns ? divide_up(limit_ns, MILLISECOND) : INFINITE);
    SetLastError(saved);
}

void futex_wake(_Atomic uint32_t *word) { WakeByAddressSingle((void *)word); }
