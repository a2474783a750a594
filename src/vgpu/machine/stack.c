// A thread's call frames: registers in one array, and .param and .local variables on its stack.
#include "vgpu/machine/machine.h"
#include "vgpu/machine/memory.h"

// Frames take more room here than on hardware, so the interpreter has bounds of its own.
enum { MAX_LIVE_REGISTERS = 1 << 21 };

void use_stack(struct thread *thread, const struct instruction *in, uint64_t size) {
    uint32_t limit = thread->launch->request.stack_limit;
    if (size > limit - thread->stack_used)
        fault(thread, in, FAULT_ADDRESS,
              "stack overflow: a thread has %u bytes, which HEDDLE_GPU_STACK_SIZE or "
              "cuCtxSetLimit can raise",
              limit);
    thread->stack_used += size;
}

uint32_t grow_stack(struct thread *thread, const struct instruction *in, uint64_t size,
                    uint64_t alignment) {
    uint64_t start = align_up(thread->stack_top, alignment);
    if ((start + size) >> STACK_WINDOW_BITS)
        fault(thread, in, FAULT_ADDRESS, "stack overflow: the virtual GPU has no more room");
    if (start + size >= thread->stack_capacity)
        thread->stack = vector_grow(thread->stack, &thread->stack_capacity, start + size + 1, 1);
    memset(thread->stack + thread->stack_top, 0xff, start - thread->stack_top);
    poison(thread->stack + start, size);
    thread->stack_top = start + size;
    return start;
}

// The .local variables come last, so that running off their end leaves the stack.
void push_frame(struct thread *thread, const struct function *function,
                const struct instruction *call) {
    size_t first = thread->register_file.count;
    if (first + function->slots > MAX_LIVE_REGISTERS)
        fault(thread, call, FAULT_ADDRESS, "stack overflow: calls are nested %zu deep",
              thread->frames.count);
    struct frame frame = {function, call, first, thread->stack_top, thread->stack_used};
    use_stack(thread, call, function->frame_bytes);
    uint32_t parameter_room = align_up(function->parameter_bytes, function->stack_alignment);
    uint32_t start =
        grow_stack(thread, call, parameter_room + function->local_bytes, function->stack_alignment);
    VECTOR_PUSH(thread->frames, frame);

    VECTOR_RESERVE(thread->register_file, first + function->slots);
    thread->register_file.count += function->slots;
    thread->registers = thread->register_file.at + first;
    poison(thread->registers, function->slots * sizeof *thread->registers);
    thread->registers[SLOT_ZERO] = 0;
    thread->registers[SLOT_PARAMETERS] = start;
    thread->registers[SLOT_LOCALS] = start + parameter_room;
}

void pop_frame(struct thread *thread) {
    const struct frame *frame = &thread->frames.at[--thread->frames.count];
    thread->stack_top = frame->stack_before;
    thread->stack_used = frame->used_before;
    thread->register_file.count = frame->first_register;
    thread->registers = thread->register_file.at + frame[-1].first_register;
}
