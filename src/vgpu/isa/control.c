// Branches, calls, the stack, and the ends of a thread.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/machine.h"

enum { MAX_SLEEP = 1000000, MAX_ALLOCA_ALIGNMENT = 1 << 16 };

static const struct function *current_function(const struct thread *thread) {
    return VECTOR_LAST(thread->frames).function;
}

const struct instruction *run_branch(UNUSED struct thread *thread, const struct instruction *in) {
    return in + (int64_t)in->constant[0];
}

const struct instruction *run_branch_if(struct thread *thread, const struct instruction *in) {
    return source(thread, in, 1) & 1 ? run_branch(thread, in) : in + 1;
}

const struct instruction *run_indexed_branch(struct thread *thread, const struct instruction *in) {
    const struct function *function = current_function(thread);
    uint32_t index = source(thread, in, 0);
    if (index >= in->constant[2])
        fault(thread, in, FAULT_INSTRUCTION, "branch to target %u of a table of %lu", index,
              in->constant[2]);
    return &function->code.at[function->branch_targets.at[in->constant[1] + index]];
}

// `registers` are those of the frame that the place is in. A value is read through `scratch`.
static void *place_bytes(struct thread *thread, uint64_t *registers, const struct place *place,
                         uint64_t *scratch) {
    if (place->in_memory) return thread->stack + registers[SLOT_PARAMETERS] + place->constant;
    if (!scratch || place->size > sizeof *scratch) return &registers[place->slot];
    *scratch = registers[place->slot] + place->constant;
    return scratch;
}

static void copy_places(struct thread *thread, const place_list *to, uint64_t *to_registers,
                        const place_list *from, uint64_t *from_registers) {
    for (size_t i = 0; i < to->count && i < from->count; i++) {
        uint64_t scratch;
        memcpy(place_bytes(thread, to_registers, &to->at[i], NULL),
               place_bytes(thread, from_registers, &from->at[i], &scratch),
               min_u64(to->at[i].size, from->at[i].size));
    }
}

static uint64_t *caller_registers(const struct thread *thread) {
    const struct frame *caller = &thread->frames.at[thread->frames.count - 2];
    return thread->register_file.at + caller->first_register;
}

static const struct function *function_at(struct thread *thread, const struct instruction *in,
                                          uint64_t address) {
    const struct module *module = current_function(thread)->module;
    uint64_t offset = address - module->code_address;
    uint64_t index = offset / FUNCTION_ADDRESS_STEP;
    if (offset % FUNCTION_ADDRESS_STEP || index >= module->functions.count ||
        !module->functions.at[index]->is_address_taken || module->functions.at[index]->is_kernel)
        fault(thread, in, FAULT_ADDRESS, "invalid call of %#lx: %s", address,
              !address            ? "a null pointer"
              : address == POISON ? "an uninitialized pointer"
              : is_device_address(address)
                  ? "not a function of this image"
                  : "a host pointer, not the address of a device function");
    return module->functions.at[index];
}

static const struct instruction *call_builtin(struct thread *thread, const struct instruction *in,
                                              const struct call *call, builtin *run) {
    uint64_t arguments[MAX_BUILTIN_ARGUMENTS] = {0};
    uint64_t scratch;
    for (size_t i = 0; i < min_u64(call->arguments.count, MAX_BUILTIN_ARGUMENTS); i++) {
        const struct place *place = &call->arguments.at[i];
        memcpy(&arguments[i], place_bytes(thread, thread->registers, place, &scratch),
               min_u64(place->size, sizeof scratch));
    }
    uint64_t value = run(thread, in, arguments);
    FOR_EACH (place, call->results) {
        memcpy(place_bytes(thread, thread->registers, place, NULL), &value,
               min_u64(place->size, sizeof value));
    }
    thread->poll.in = NULL;
    thread->launch->progress++;
    return thread->state == THREAD_PAUSED ? end_turn(thread, in + 1) : in + 1;
}

const struct instruction *run_call(struct thread *thread, const struct instruction *in) {
    const struct call *call = &current_function(thread)->calls.at[in->constant[1]];
    const struct function *callee =
        call->callee ? call->callee : function_at(thread, in, source(thread, in, 0));
    if (callee->alias) callee = callee->alias;
    if (call->arguments.count < callee->parameters.count)
        fault(thread, in, FAULT_INSTRUCTION, "call of %s with %zu of its %zu arguments",
              callee->name, call->arguments.count, callee->parameters.count);
    if (callee->builtin) return call_builtin(thread, in, call, callee->builtin);
    push_frame(thread, callee, in);
    copy_places(thread, &callee->parameters, thread->registers, &call->arguments,
                caller_registers(thread));
    return callee->code.at;
}

const struct instruction *run_return(struct thread *thread, UNUSED const struct instruction *in) {
    const struct frame *frame = &VECTOR_LAST(thread->frames);
    if (!frame->call) return exit_thread(thread);
    const struct call *call = &frame[-1].function->calls.at[frame->call->constant[1]];
    copy_places(thread, &call->results, caller_registers(thread), &frame->function->results,
                thread->registers);
    pop_frame(thread);
    return frame->call + 1;
}

static const struct instruction *leave(struct thread *thread, UNUSED const struct instruction *in) {
    return exit_thread(thread);
}

static const struct instruction *trap(struct thread *thread, const struct instruction *in) {
    fault(thread, in, FAULT_TRAP, "the kernel executed a trap");
}

static const struct instruction *sleep_briefly(struct thread *thread,
                                               const struct instruction *in) {
    thread->launch->slept += min_u64((uint32_t)source(thread, in, 0), MAX_SLEEP);
    return end_turn(thread, in + 1);
}

static const struct instruction *allocate(struct thread *thread, const struct instruction *in) {
    uint64_t alignment = max_u64((uint32_t)source(thread, in, 2), sizeof(uint64_t));
    if (alignment & (alignment - 1) || alignment > MAX_ALLOCA_ALIGNMENT)
        fault(thread, in, FAULT_INSTRUCTION, "alloca with an alignment of %lu", alignment);
    uint64_t size = zero_extend(source(thread, in, 1), width(in));
    use_stack(thread, in, size);
    use_stack(thread, in, align_up(thread->stack_top, alignment) - thread->stack_top);
    return result(thread, in, grow_stack(thread, in, size, alignment));
}

static const struct instruction *restore_stack(struct thread *thread,
                                               const struct instruction *in) {
    uint64_t top = zero_extend(source(thread, in, 0), width(in));
    if (top > thread->stack_top ||
        top < thread->registers[SLOT_LOCALS] + current_function(thread)->local_bytes)
        fault(thread, in, FAULT_INSTRUCTION, "stackrestore to %#lx, which no stacksave gave", top);
    thread->stack_used -= thread->stack_top - top;
    thread->stack_top = top;
    return in + 1;
}

COMPUTE(save_stack, thread->stack_top)

const struct form control_forms[] = {
    {"bra", "uni?", "l", run_branch},
    {"ret", "uni?", "", run_return},
    {"exit", "", "", leave},
    {"trap", "", "", trap},
    {"brkpt", "", "", trap},
    {"nanosleep", "u32", "a", sleep_briefly},
    {"alloca", "u32|u64", "da", allocate},
    {"alloca", "u32|u64", "dau", allocate},
    {"stacksave", "u32|u64", "d", save_stack},
    {"stackrestore", "u32|u64", "a", restore_stack},
    {0},
};
