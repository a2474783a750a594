#include "os/stack.h"

#include "os/windows/system.h"

unsigned os_stack_calls(const void *lowest, struct os_call calls[], unsigned room) {
    CONTEXT context;
    RtlCaptureContext(&context);
    unsigned count = 0;
    while (count < room) {
        DWORD64 image, frame;
        void *handler_data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context.Rip, &image, NULL);
        if (!function) break;
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, image, context.Rip, function, &context, &handler_data,
                         &frame, NULL);
        if (context.Rip && context.Rsp >= (uintptr_t)lowest)
            calls[count++] = (struct os_call){(void *)context.Rip, (char *)context.Rsp};
    }
    return count;
}

struct os_stack os_stack_bounds(void) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    return (struct os_stack){(char *)low, (char *)high};
}
