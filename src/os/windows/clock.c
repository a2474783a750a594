#include "os/clock.h"

#include "base/atomic.h"
#include "base/cpu.h"
#include "os/windows/system.h"

static int64_t ticks_per_second(void) {
    static _Atomic int64_t known; // It is fixed when the system starts.
    LARGE_INTEGER frequency = {.QuadPart = load_relaxed(&known)};
    if (unlikely(!frequency.QuadPart)) {
        QueryPerformanceFrequency(&frequency);
        store_relaxed(&known, frequency.QuadPart);
    }
    return frequency.QuadPart;
}

int64_t clock_ns(void) {
    enum { USUAL_FREQUENCY = 10 * 1000 * 1000 };
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    int64_t ticks = now.QuadPart, frequency = ticks_per_second();
    if (likely(frequency == USUAL_FREQUENCY)) return ticks * (SECOND / USUAL_FREQUENCY);
    return ticks / frequency * SECOND + ticks % frequency * SECOND / frequency;
}

int64_t clock_tick_ns(void) { return (int64_t)divide_up(SECOND, ticks_per_second()); }

void os_sleep_ns(int64_t duration) { Sleep(divide_up(duration, MILLISECOND)); }
