// OpenACC is out of scope. Its names exist so that a library which merely contains OpenACC code
// loads, and so that a program which reaches such code is told why it stops.
#include "abi/export.h"
#include "base/message.h"

static COLD _Noreturn void refuse(const char *name) {
    fatal("%s: this program uses OpenACC, which Heddle does not provide; run it on libgomp", name);
}

// Each row defines a routine at the version that NODE has there. Fortran's forms end in _h_.
#define ALSO(name, suffix) EXPORT_AS(refuse_##name, #name #suffix "@@" NODE);
#define DEFINE(name)                                                                               \
    static void refuse_##name(void) { refuse(#name); }
#define DATA_FORMS(name) ALSO(name, _32_h_) ALSO(name, _64_h_) ALSO(name, _array_h_)

#define PLAIN(name) DEFINE(name) ALSO(name, )
#define FORTRAN(name) PLAIN(name) ALSO(name, _h_)
#define DATA(name) PLAIN(name) DATA_FORMS(name)

// clang-format off
#define NODE "GOACC_2.0"
PLAIN(GOACC_data_end) PLAIN(GOACC_data_start) PLAIN(GOACC_enter_exit_data)
PLAIN(GOACC_get_num_threads) PLAIN(GOACC_get_thread_num) PLAIN(GOACC_parallel) PLAIN(GOACC_update)
PLAIN(GOACC_wait)
#undef NODE

#define NODE "GOACC_2.0.1"
PLAIN(GOACC_declare) PLAIN(GOACC_parallel_keyed)
#undef NODE

#define NODE "GOACC_2.0.2"
PLAIN(GOACC_enter_data) PLAIN(GOACC_exit_data)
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
