// OpenACC, all of which the program's own libgomp runs.
#include <stdarg.h>

#include "abi/export.h"
#include "abi/gomp/libgomp.h"
#include "base/message.h"

// The calls that compilers make for directives end in a list of integers. C cannot pass such a list
// on as it is, so these count it, and pass a fixed number of words.

enum { MAX_WORDS = 128 };

struct words {
    uintptr_t at[MAX_WORDS];
    unsigned count;
};

// Returns the last of the next `count` integers.
static unsigned take(struct words *words, va_list *list, int count) {
    if (count > (int)(MAX_WORDS - words->count))
        fatal("an OpenACC directive waits for %d queues, and Heddle takes at most 100", count);
    while (count-- > 0) words->at[words->count++] = va_arg(*list, unsigned);
    return words->at[words->count - 1];
}

#define WORDS_4(at) (at)[0], (at)[1], (at)[2], (at)[3]
#define WORDS_16(at) WORDS_4(at), WORDS_4((at) + 4), WORDS_4((at) + 8), WORDS_4((at) + 12)
#define WORDS_64(at) WORDS_16(at), WORDS_16((at) + 16), WORDS_16((at) + 32), WORDS_16((at) + 48)

static void call_with(const struct words *words, void (*function)(uintptr_t, ...)) {
    function(WORDS_64(words->at), WORDS_64(words->at + 64));
}

// After its fixed parameters the call has `more` integers, the last of which counts the queues.
static void take_queues(struct words *words, va_list *list, int more) {
    take(words, list, (int)take(words, list, more));
}

// Each tag has its kind in the top four bits and an operand in the low sixteen. A zero ends them.
static void take_tags(struct words *words, va_list *list, UNUSED int more) {
    enum { DIMENSIONS = 1, ASYNC = 2, WAIT = 3, OPERAND = 0xffff };
    for (unsigned tag; (tag = take(words, list, 1));) {
        int operand = (int)(tag & OPERAND);
        take(words, list,
             tag >> 28 == DIMENSIONS ? __builtin_popcount(operand)
             : tag >> 28 == ASYNC    ? operand == OPERAND
             : tag >> 28 == WAIT     ? operand
                                     : 0);
    }
}

// The call starts with an integer and `pointers` pointers or sizes.
#define DIRECTIVE(name, pointers, take_rest, more)                                                 \
    static void forward_##name(int first, ...) {                                                   \
        static _Atomic(void *) known;                                                              \
        struct words words = {.at = {(unsigned)first}, .count = 1};                                \
        va_list list;                                                                              \
        va_start(list, first);                                                                     \
        while (words.count <= (pointers)) words.at[words.count++] = va_arg(list, uintptr_t);       \
        take_rest(&words, &list, more);                                                            \
        va_end(list);                                                                              \
        call_with(&words, libgomp_require(#name, &known, CALLER));                                 \
    }                                                                                              \
    EXPORT_AS(forward_##name, #name "@@" NODE);

// Each row defines a routine at the version that NODE has there. Fortran's forms end in _h_.
#define PLAIN(name) FORWARD_TO_LIBGOMP(name) EXPORT_AS(forward_##name, #name "@@" NODE);
#define DATA_FORMS(name) PLAIN(name##_32_h_) PLAIN(name##_64_h_) PLAIN(name##_array_h_)
#define FORTRAN(name) PLAIN(name) PLAIN(name##_h_)
#define DATA(name) PLAIN(name) DATA_FORMS(name)

// clang-format off
#define NODE "GOACC_2.0"
PLAIN(GOACC_data_end) PLAIN(GOACC_data_start) PLAIN(GOACC_get_num_threads)
PLAIN(GOACC_get_thread_num) DIRECTIVE(GOACC_enter_exit_data, 4, take_queues, 2)
DIRECTIVE(GOACC_parallel, 5, take_queues, 5) DIRECTIVE(GOACC_update, 4, take_queues, 2)
DIRECTIVE(GOACC_wait, 0, take_queues, 1)
#undef NODE

#define NODE "GOACC_2.0.1"
PLAIN(GOACC_declare) DIRECTIVE(GOACC_parallel_keyed, 5, take_tags, 0)
#undef NODE

#define NODE "GOACC_2.0.2"
DIRECTIVE(GOACC_enter_data, 4, take_queues, 2) DIRECTIVE(GOACC_exit_data, 4, take_queues, 2)
#undef NODE

#define NODE "OACC_2.0"
FORTRAN(acc_async_test) FORTRAN(acc_async_test_all) DATA(acc_copyin) DATA(acc_copyout)
DATA(acc_create) DATA(acc_delete) PLAIN(acc_deviceptr) PLAIN(acc_free) PLAIN(acc_get_cuda_stream)
PLAIN(acc_get_current_cuda_context) PLAIN(acc_get_current_cuda_device) FORTRAN(acc_get_device_num)
FORTRAN(acc_get_device_type) FORTRAN(acc_get_num_devices) PLAIN(acc_hostptr) FORTRAN(acc_init)
DATA(acc_is_present) PLAIN(acc_malloc) PLAIN(acc_map_data) PLAIN(acc_memcpy_from_device)
PLAIN(acc_memcpy_to_device) FORTRAN(acc_on_device) DATA(acc_present_or_copyin)
DATA(acc_present_or_create) PLAIN(acc_set_cuda_stream) FORTRAN(acc_set_device_num)
FORTRAN(acc_set_device_type) FORTRAN(acc_shutdown) PLAIN(acc_unmap_data) DATA(acc_update_device)
DATA(acc_update_self) FORTRAN(acc_wait) FORTRAN(acc_wait_all) FORTRAN(acc_wait_all_async)
FORTRAN(acc_wait_async)
#undef NODE

#define NODE "OACC_2.0.1"
PLAIN(acc_async_wait) PLAIN(acc_async_wait_all) PLAIN(acc_pcopyin) PLAIN(acc_pcreate)
#undef NODE

#define NODE "OACC_2.5"
DATA(acc_copyin_async) DATA(acc_copyout_async) DATA(acc_copyout_finalize)
PLAIN(acc_copyout_finalize_async) DATA(acc_create_async) DATA(acc_delete_async)
DATA(acc_delete_finalize) PLAIN(acc_delete_finalize_async) PLAIN(acc_memcpy_from_device_async)
PLAIN(acc_memcpy_to_device_async) DATA(acc_update_device_async) DATA(acc_update_self_async)
#undef NODE

#define NODE "OACC_2.5.1"
PLAIN(acc_prof_lookup) PLAIN(acc_prof_register) PLAIN(acc_prof_unregister)
PLAIN(acc_register_library)
#undef NODE

#define NODE "OACC_2.6"
PLAIN(acc_attach) PLAIN(acc_attach_async) PLAIN(acc_detach) PLAIN(acc_detach_async)
PLAIN(acc_detach_finalize) PLAIN(acc_detach_finalize_async) FORTRAN(acc_get_property)
FORTRAN(acc_get_property_string)
#undef NODE

#define NODE "OACC_2.6.1"
PLAIN(acc_memcpy_device) PLAIN(acc_memcpy_device_async) DATA_FORMS(acc_copyout_finalize_async)
DATA_FORMS(acc_delete_finalize_async)
#undef NODE
    // clang-format on
