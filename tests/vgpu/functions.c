// Control flow, calls, variables, and the functions that the driver provides.
#include <string.h>

#include "kernels.h"

TEST(a_recursive_function_keeps_its_frames_apart) {
    use_device(0);
    CHECK_OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 256 * 1024));
    const uint64_t *out =
        RUN_KERNEL(.declarations =
                       ".func (.param .b64 sum) total(.param .b64 n) {"
                       "  .local .b64 kept; .reg .b64 %a, %b; .reg .pred %done;"
                       "  ld.param.b64 %a, [n]; st.local.b64 [kept], %a; mov.b64 %b, 0;"
                       "  setp.eq.b64 %done, %a, 0; @%done bra end;"
                       "  { .param .b64 less, rest; sub.u64 %a, %a, 1; st.param.b64 [less], %a;"
                       "    call (rest), total, (less); ld.param.b64 %b, [rest]; }"
                       "  end: ld.local.b64 %a, [kept]; add.u64 %a, %a, %b;"
                       "  st.param.b64 [sum], %a; ret; }",
                   .body =
                       ".param .b64 n, sum; mul.wide.u32 %x1, %t, 100; st.param.b64 [n], %x1;"
                       "call.uni (sum), total, (n); ld.param.b64 %x1, [sum]; st.b64 [%mine], %x1;",
                   .threads = 40);
    for (uint64_t t = 0; t < 40; t++) CHECK_EQ(out[t], 100 * t * (100 * t + 1) / 2);
}

TEST(calls_go_through_tables_aliases_and_registers) {
    const uint64_t *out = RUN_KERNEL(
            .declarations =
                ".func (.reg .b32 %d) twice(.reg .b32 %a) { add.u32 %d, %a, %a; ret; }"
                ".func (.reg .b32 %d) square(.reg .b32 %a) { mul.lo.u32 %d, %a, %a; ret; }"
                ".func (.reg .b32 %d) power(.reg .b32 %a); .alias power, square;"
                ".global .u64 table[] = {twice, square};",
            .body =
                "mov.u64 %x1, table; mad.wide.u32 %x1, %t, 8, %x1; ld.global.u64 %x1, [%x1];"
                "signature: .callprototype (.reg .b32 _) _ (.reg .b32 _); mov.b32 %r1, 5;"
                "call (%r1), %x1, (%r1), signature; call (%r1), power, (%r1); st.b32 [%mine], %r1;",
            .threads = 2);
    CHECK_EQ(out[0], 100);
    CHECK_EQ(out[1], 625);
}

TEST(a_structure_parameter_is_a_copy_with_an_address) {
    const uint64_t *out = RUN_KERNEL(
            .declarations =
                ".func (.param .b32 got) second(.param .align 4 .b8 pair[8]) {"
                "  .reg .b64 %a; .reg .b32 %v; mov.b64 %a, pair; ld.local.b32 %v, [%a+4];"
                "  st.local.b32 [%a+4], 0; st.param.b32 [got], %v; ret; }",
            .body =
                "{ .param .align 4 .b8 pair[8]; .param .b32 got; st.param.b32 [pair], 1;"
                "st.param.b32 [pair+4], 2; call (got), second, (pair); ld.param.b32 %r1, [got]; }"
                "st.b32 [%out], %r1;");
    CHECK_EQ(out[0], 2);
}

TEST(an_indexed_branch_takes_its_target_from_the_table) {
    const uint64_t *out =
        RUN_KERNEL(.body = "table: .branchtargets two, zero, one; brx.idx %t, table;"
                           "zero: st.b32 [%mine], 10; exit; one: st.b32 [%mine], 11; ret;"
                           "two: st.b32 [%mine], 12;",
                   .threads = 3);
    CHECK(out[0] == 12 && out[1] == 10 && out[2] == 11);
}

TEST(blocks_have_labels_and_registers_of_their_own) {
    const uint64_t *out =
        RUN_KERNEL(.body =
                       "mov.b32 %r1, 1; { .reg .b32 %r1; mov.b32 %r1, 50; bra over; trap; over: }"
                       "{ bra over; trap; over: bra outside; } trap; outside: st.b32 [%out], %r1;");
    CHECK_EQ(out[0], 1);
}

TEST(alloca_is_aligned_and_is_undone_by_stackrestore) {
    const uint64_t *out =
        RUN_KERNEL(.body = "mov.b32 %r1, 0; again: stacksave.u64 %x1; alloca.u64 %x2, %given, 64;"
                           "cvta.local.u64 %x2, %x2; st.b8 [%x2+9999], 1; stackrestore.u64 %x1;"
                           "add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 1000; @%p1 bra again;"
                           "st.b64 [%out], %x2;",
                   .argument = 10000);
    CHECK_EQ(out[0] % 64, 0);
}

TEST(initializers_hold_numbers_and_addresses) {
    const uint64_t *out = RUN_KERNEL(
            .declarations =
                ".const .s16 grid[2][3] = {{1, 2}, {-4, 5, 6}}; .global .f32 half = 0.5;"
                ".global .u64 third = generic(grid) + 6; .global .u32 zero;"
                ".global .align 8 .u8 packed[8] = {0xFF(generic(half)), 0xFF00(generic(half)),"
                " 0xFF0000(generic(half)), 0xFF000000(generic(half)), 0xFF00000000(generic(half)),"
                " 0xFF0000000000(generic(half)), 0xFF000000000000(generic(half)),"
                " 0xFF00000000000000(generic(half))};",
            .body = "ld.global.u64 %x1, [third]; ld.s16 %x2, [%x1]; st.b64 [%out], %x2;"
                    "ld.global.u64 %x3, [packed]; ld.b32 %r1, [%x3]; st.b32 [%out+8], %r1;"
                    "ld.const.u16 %r1, [grid+4]; ld.global.u32 %r2, [zero]; st.v2.b32 [%out+16], "
                    "{%r1, %r2};"
                    "isspacep.const %p1, %x1; @%p1 st.b32 [%out+24], 1;");
    CHECK_EQ(out[0], -4);
    CHECK_EQ(out[1], 0x3f000000);
    CHECK_EQ(out[2], 0);
    CHECK_EQ(out[3], 1);
}

TEST(fresh_stack_shared_memory_and_registers_are_poisoned) {
    const uint64_t *out = RUN_KERNEL(
            .declarations = ".extern .shared .align 8 .b8 dynamic[];",
            .body = ".local .b32 own; .shared .b32 common; ld.local.b32 %r1, [own]; st.local.b32 "
                    "[own], 0;"
                    "ld.shared.b32 %r2, [common]; st.shared.b32 [common], 0;"
                    "ld.shared.b32 %r3, [dynamic+4]; st.shared.b32 [dynamic+4], 0;"
                    "and.b32 %r1, %r1, %r2; and.b32 %r3, %r3, %r9; st.v2.b32 [%mine], {%r1, %r3};",
            .teams = 20, .dynamic_shared = 8);
    for (int team = 0; team < 20; team++) CHECK_EQ(out[team], POISON64);
}

TEST(special_registers_describe_three_dimensions) {
    use_device(0);
    struct kernel kernel = {
        .body = "mov.u32 %r1, %ctaid.z; mov.u32 %r2, %nctaid.y; mov.u32 %r3, %ctaid.y;"
                "mad.lo.u32 %r1, %r1, %r2, %r3; mov.u32 %r2, %ntid.z; mov.u32 %r3, %tid.z;"
                "mad.lo.u32 %r1, %r1, %r2, %r3; mov.u32 %r2, %ntid.y; mov.u32 %r3, %tid.y;"
                "mad.lo.u32 %r1, %r1, %r2, %r3; mad.lo.u32 %r1, %r1, 5, %t;"
                "mad.wide.u32 %x1, %r1, 16, %out; mov.u32 %r1, %laneid; mov.u32 %r2, %warpid;"
                "mov.u32 %r3, %lanemask_le; mov.u32 %r4, %dynamic_smem_size;"
                "st.v4.b32 [%x1], {%r1, %r2, %r3, %r4};"};
    enum { THREADS = 5 * 4 * 3, TEAMS = 2 * 3 };
    uint32_t(*seen)[4];
    CHECK_OK(cuMemAllocHost_v2((void **)&seen, sizeof *seen * THREADS * TEAMS));
    CHECK_OK(cuLaunchKernel(compile_kernel(&kernel), 1, 2, 3, 5, 4, 3, 24, NULL,
                            (void *[]){&seen, &kernel.argument}, NULL));
    CHECK_OK(cuCtxSynchronize());
    for (unsigned i = 0; i < THREADS * TEAMS; i++) {
        unsigned lane = i % THREADS % 32;
        CHECK(!memcmp(seen[i], (uint32_t[]){lane, i % THREADS / 32, (2U << lane) - 1, 24},
                      sizeof *seen));
    }
}

TEST(the_clock_advances_over_a_sleep_and_between_launches) {
    const char *body = "mov.u64 %x1, %globaltimer; nanosleep.u32 900000; mov.u64 %x2, %globaltimer;"
                       "st.v2.b64 [%out], {%x1, %x2};";
    const uint64_t *out = RUN_KERNEL(.body = body);
    uint64_t end = out[1];
    CHECK(end >= out[0] + 900000);
    CHECK(RUN_KERNEL(.body = body)[0] >= end);
}

TEST(printf_formats_its_packed_arguments) {
    static const char format[] = "%d|%5.2f|%-3s|%c|%lx|%*u|%hd|%.2s|100%%|%n|%";
    struct call {
        char format[sizeof format], word[4];
        struct {
            int32_t number;
            double real;
            const char *word;
            int32_t letter;
            uint64_t wide;
            int32_t width, natural, tiny;
            const char *unterminated;
        } arguments;
    } *call;
    use_device(0);
    CHECK_OK(cuMemAllocHost_v2((void **)&call, sizeof *call));
    *call = (struct call){
        .word = "ab",
        .arguments = {-1, 2.5, call->word, 'z', 0xabc00000000, 4, 7, 65535, call->format}};
    strcpy(call->format, format);
    _Static_assert(offsetof(struct call, arguments) == 56, "as in the kernel");
    const struct run *run = TRY_KERNEL(
            .declarations = ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);",
            .body =
                "add.u64 %x1, %given, 56; call (%r1), vprintf, (%given, %x1); st.b32 [%out], %r1;",
            .argument = (uintptr_t)call);
    CHECK_TEXT(run->printed, "-1| 2.50|ab |z|abc00000000|   7|-1|%d|100%|%n|%");
    CHECK_EQ(run->out[0], 9);
}

TEST(malloc_is_poisoned_aligned_and_bounded_by_the_heap_limit) {
    const uint64_t *out = RUN_KERNEL(
            .declarations = HEAP_FUNCTIONS,
            .body =
                "call (%x1), malloc, (%given); call (%x2), malloc, (%given); ld.b64 %x3, [%x1+8];"
                "call free, (%x1); call (%x4), malloc, (%given); call free, (%x4); call free, "
                "(%x2);"
                "st.v2.b64 [%out], {%x1, %x2}; st.v2.b64 [%out+16], {%x3, %x4};",
            .argument = 5 << 20);
    CHECK(out[0] && out[0] % 16 == 0);
    CHECK_EQ(out[1], 0);
    CHECK_EQ(out[2], POISON64);
    CHECK(out[3] && out[3] != out[0]);
}
