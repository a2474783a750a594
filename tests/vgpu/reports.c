// What the virtual GPU says about a kernel that goes wrong.
#include <stdlib.h>

#include "kernels.h"

#define CHECK_FAULT(expected, text, ...)                                                           \
    do {                                                                                           \
        const struct run *faulty = TRY_KERNEL(__VA_ARGS__);                                        \
        CHECK_CONTAINS(faulty->printed, text);                                                     \
        CHECK_EQ(faulty->status, expected);                                                        \
    } while (0)

#define CHECK_BAD_ADDRESS(...) CHECK_FAULT(CUDA_ERROR_ILLEGAL_ADDRESS, __VA_ARGS__)
#define CHECK_MISUSE(...) CHECK_FAULT(CUDA_ERROR_ILLEGAL_INSTRUCTION, __VA_ARGS__)
#define CHECK_HANG(...) CHECK_FAULT(CUDA_ERROR_LAUNCH_TIMEOUT, __VA_ARGS__)

TEST(a_report_names_kernel_team_thread_and_source_lines) {
    CHECK_BAD_ADDRESS(
        "heddle: error: virtual GPU: invalid write of 4 bytes at 0x8: a null pointer\n"
        "  in kernel k, team 2, thread 37\n"
        "    at /src/inner.h:7 in inner\n"
        "    called from /src/outer.c:21 in k\n",
        .declarations =
            ".file 1 \"/src/outer.c\"\n.file 2 \"/src/inner.h\", 0, 0\n"
            ".func inner() { .reg .b64 %a;\n.loc 2 7 3\nmov.b64 %a, 0; st.b32 [%a+8], 1; ret; }",
        .body = ".loc 1 20 1\nsetp.eq.u32 %p1, %r0, 165;\n.loc 1 21 5\n@%p1 call inner;",
        .teams = 3, .threads = 64);
}

#define CALLS(outer, inner) ".func " outer "() { call " inner "; ret; }"

TEST(a_report_gives_the_names_of_cxx_and_fortran_as_they_were_written) {
    const struct run *run =
        TRY_KERNEL(.declarations =
                       ".global .b32 _ZN4grid5cellsE; .func _ZN4grid5relaxEPdi() { st.global.b32 "
                       "[_ZN4grid5cellsE+4], 0; }" CALLS(
                           "__omp_offloading_fe00_1a__Z5solveIfEvv_l17_omp_outlined",
                           "_ZN4grid5relaxEPdi")
                           CALLS("_QMheatFrunPstep",
                                 "__omp_offloading_fe00_1a__Z5solveIfEvv_l17_omp_outlined")
                               CALLS("__heat_MOD_run", "_QMheatFrunPstep")
                                   CALLS("_Z4mainv$_omp_fn$0", "__heat_MOD_run"),
                   .body = "call _Z4mainv$_omp_fn$0;");
    CHECK_CONTAINS(run->printed, "at offset 4 of 'grid::cells' (4 bytes)");
    CHECK_CONTAINS(run->printed, "in grid::relax(double*, int)\n");
    CHECK_CONTAINS(run->printed, "in void solve<float>() [l17_omp_outlined]\n");
    CHECK_CONTAINS(run->printed, "in heat::run::step\n");
    CHECK_CONTAINS(run->printed, "in heat::run\n");
    CHECK_CONTAINS(run->printed, "in main() [_omp_fn$0]\n");
}

TEST(without_a_line_table_a_report_gives_the_line_of_ptx) {
    CHECK_FAULT(CUDA_ERROR_LAUNCH_FAILED, "at line 8 of the PTX in k", .body = "\n\ntrap;");
}

TEST(an_access_outside_an_allocation_is_reported) {
    CHECK_BAD_ADDRESS("out of bounds, at offset 16384 of a device buffer of 16384 bytes",
                      .body = "ld.b8 %h1, [%out+16384];");
    CHECK_BAD_ADDRESS("out of bounds, at offset -8 of a device buffer",
                      .body = "st.b64 [%out+-8], 1;");
    CHECK_BAD_ADDRESS("out of bounds of every device allocation",
                      .body = "st.b64 [%out+0x7fffff00], 1;");
    CHECK_BAD_ADDRESS("out of bounds, at offset 8 of 'table' (12 bytes)",
                      .declarations = ".global .align 8 .b32 table[3];",
                      .body = "ld.global.b64 %x1, [table+8];");
    CHECK_BAD_ADDRESS("out of bounds, at offset 16 of shared 'first' (16 bytes)",
                      .body = ".shared .b32 first[4], second[4]; st.shared.b32 [second], 0; "
                              "st.shared.b32 [first+16], 0;");
    CHECK_BAD_ADDRESS("at offset 32 of 32 bytes of dynamic shared memory",
                      .declarations = ".extern .shared .align 4 .b8 dynamic[];",
                      .body = "st.shared.b32 [dynamic+32], 0;", .dynamic_shared = 32);
    CHECK_BAD_ADDRESS("out of bounds of the thread's stack",
                      .body = ".local .b32 own[4]; st.local.b32 [own+16], 0;");
}

TEST(pointers_that_the_device_cannot_follow_are_told_apart) {
    int on_host = 0;
    CHECK_BAD_ADDRESS("a host pointer that is not mapped", .body = "ld.b32 %r1, [%given];",
                      .argument = (uintptr_t)&on_host);
    CHECK_BAD_ADDRESS("an uninitialized pointer",
                      .body = ".local .b64 p; ld.local.b64 %x1, [p]; ld.b8 %h1, [%x1+40];");
    CHECK_BAD_ADDRESS("a wild pointer", .body = "ld.b32 %r1, [%given];",
                      .argument = 0x3ff0000000000000);
    CHECK_BAD_ADDRESS("'fixed' is constant", .declarations = ".const .b32 fixed = 1;",
                      .body = "cvta.const.u64 %x1, fixed; ld.b32 %r1, [%x1]; st.b32 [%x1], 2;");
    CHECK_BAD_ADDRESS("a global access to shared memory",
                      .body = ".shared .b32 v; cvta.shared.u64 %x1, v; cvta.to.global.u64 %x1, "
                              "%x1; ld.global.b32 %r1, [%x1];");
    CHECK_BAD_ADDRESS("a host pointer, not the address of a device function",
                      .body = "any: .callprototype _ (); call %given, (), any;",
                      .argument = (uintptr_t)abort);
}

TEST(the_memory_of_another_thread_or_team_is_private) {
    CHECK_BAD_ADDRESS(
        "on another thread's stack, that of thread 33 in team 0",
        .body = ".local .b32 own; cvta.local.u64 %x1, own; setp.eq.u32 %p1, %t, 33;"
                "@%p1 st.b64 [%out], %x1; bar.sync 0; ld.b64 %x1, [%out]; ld.b32 %r1, [%x1];",
        .threads = 64);
    CHECK_BAD_ADDRESS("in another team's shared memory, that of team 1",
                      .body = ".shared .b32 v; cvta.shared.u64 %x1, v; setp.eq.u32 %p1, %team, 1;"
                              "@%p1 st.b64 [%out], %x1; spin: ld.volatile.b64 %x1, [%out];"
                              "setp.eq.u64 %p1, %x1, 0; @%p1 bra spin; st.b32 [%x1], 0;",
                      .teams = 2);
    CHECK_BAD_ADDRESS(
        "in a function that has returned",
        .declarations = ".func (.reg .b64 %a) leak() { .local .b32 v; cvta.local.u64 %a, v; ret; }",
        .body = "call (%x1), leak, (); ld.b32 %r1, [%x1];");
}

TEST(use_after_free_is_reported) {
    CUdeviceptr stale;
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&stale, 400));
    CHECK_OK(cuMemFree_v2(stale));
    CHECK_BAD_ADDRESS("use after free of a device buffer of 400 bytes",
                      .body = "ld.b32 %r1, [%given];", .argument = stale);
    CHECK_BAD_ADDRESS(
        "use after free of a block from malloc of 24 bytes", .declarations = HEAP_FUNCTIONS,
        .body =
            "call (%x1), malloc, (%given); again: st.b32 [%x1], 1; call free, (%x1); bra again;",
        .argument = 24);
    CHECK_BAD_ADDRESS("invalid free of", .declarations = HEAP_FUNCTIONS,
                      .body = "call (%x1), malloc, (%given); call free, (%x1); call free, (%x1);",
                      .argument = 24);
    CHECK_BAD_ADDRESS("offset 0 of a device buffer", .declarations = HEAP_FUNCTIONS,
                      .body = "call free, (%out);");
}

TEST(a_misaligned_access_is_reported) {
    CHECK_FAULT(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address",
                .body = "ld.b32 %r1, [%out+2];");
    CHECK_FAULT(CUDA_ERROR_MISALIGNED_ADDRESS, "invalid write of 16 bytes",
                .body = "st.v2.b64 [%out+8], {%x1, %x2};");
}

TEST(endless_recursion_overflows_the_stack) {
    CHECK_BAD_ADDRESS("stack overflow", .declarations = ".func down() { call down; ret; }",
                      .body = "call down;");
    CHECK_BAD_ADDRESS("stack overflow", .body = "alloca.u64 %x1, %given;", .argument = -8);
}

TEST(what_the_manual_leaves_undefined_is_reported) {
    CHECK_MISUSE("not a number of whole warps", .body = "add.u32 %r1, %team, 40; bar.sync 1, %r1;",
                 .threads = 64);
    CHECK_MISUSE("barrier 16", .body = "add.u32 %r1, %t, 16; bar.sync %r1;");
    CHECK_MISUSE("while others wait there for",
                 .body = "and.b32 %r1, %t, 32; add.u32 %r1, %r1, 64; bar.sync 1, %r1;",
                 .threads = 64);
    CHECK_MISUSE("divergent barrier",
                 .body = "setp.eq.u32 %p1, %t, 3; @%p1 bar.sync 0; @!%p1 bar.sync 0;",
                 .threads = 32);
    CHECK_MISUSE("lane 4, which its own member mask 0x0000000f leaves out",
                 .body = "bar.warp.sync 15;", .threads = 5);
    CHECK_MISUSE("hardware has none on a thread's stack",
                 .body = ".local .b32 v; cvta.local.u64 %x1, v; red.add.u32 [%x1], 1;");
    CHECK_MISUSE("branch to target 1 of a table of 1",
                 .body = "table: .branchtargets end; brx.idx %t, table; end:", .threads = 2);
}

TEST(a_failed_assertion_is_reported) {
    CHECK_FAULT(CUDA_ERROR_ASSERT, "a.c:12: f: Assertion `x` failed.",
                .declarations =
                    ".global .b8 text[] = {120, 0, 97, 46, 99, 0, 102, 0};"
                    ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c,"
                    " .param .b64 d, .param .b64 e);",
                .body = "cvta.global.u64 %x1, text; add.u64 %x2, %x1, 2; add.u64 %x3, %x1, 6;"
                        "call __assertfail, (%x1, %x2, 12, %x3, 1);");
}

TEST(a_deadlock_lists_who_waits_for_what) {
    CHECK_HANG("team 0, thread 0 and 63 more: waiting at barrier 1 for 96 threads, of which 64 "
               "have arrived",
               .body = "bar.sync 1, 96;", .threads = 64);
    CHECK_HANG("for 64 threads, of which 32 have arrived",
               .body = "setp.lt.u32 %p1, %t, 32; @%p1 bar.sync 1, 64;", .threads = 64);
    const struct run *run =
        TRY_KERNEL(.body = "setp.eq.u32 %p1, %t, 0; @%p1 bar.warp.sync 3; barrier.sync 0;",
                   .threads = 2);
    CHECK_CONTAINS(run->printed, "deadlock");
    CHECK_CONTAINS(run->printed, "thread 0: waiting for the lanes 0x00000003 of the warp");
    CHECK_CONTAINS(run->printed, "thread 1: waiting at barrier 0 for lanes 0x00000001 of the warp");
}

TEST(a_lock_that_is_never_released_is_a_deadlock) {
    CHECK_HANG("and 38 more: spinning on the value 0x1",
               .body = "spin: atom.exch.b32 %r1, [%out], 1; nanosleep.u32 10; setp.ne.u32 %p1, "
                       "%r1, 0; @%p1 bra spin;",
               .threads = 40);
}

PROCESS_TEST(the_step_limit_stops_only_a_kernel_that_passes_it, "HEDDLE_VGPU_STEP_LIMIT=100000") {
    const char *count_down =
        "again: sub.u64 %given, %given, 1; setp.ne.u64 %p1, %given, 0; @%p1 bra again;";
    RUN_KERNEL(.body = count_down, .argument = 30000);
    CHECK_HANG("step limit: the kernel has not ended after 100000 instructions\n  in kernel k\n"
               "  team 0, thread 0: running\n    at line 6 of the PTX",
               .body = count_down, .argument = 40000);
}

PROCESS_TEST(a_kernel_cannot_use_the_memory_of_another_device, "HEDDLE_VGPU_DEVICES=2") {
    CUdeviceptr elsewhere;
    use_device(1);
    CHECK_OK(cuMemAlloc_v2(&elsewhere, 8));
    CHECK_BAD_ADDRESS("memory of device 1, but the kernel runs on device 0",
                      .body = "ld.b32 %r1, [%given];", .argument = elsewhere);
}

PROCESS_TEST(unified_memory_opens_the_host_to_kernels, "HEDDLE_VGPU_UNIFIED=True") {
    int on_host = 41;
    RUN_KERNEL(.body = "red.add.u32 [%given], 1;", .argument = (uintptr_t)&on_host);
    CHECK_EQ(on_host, 42);
    CHECK_BAD_ADDRESS("a null pointer", .body = "ld.b32 %r1, [%given];");
}
