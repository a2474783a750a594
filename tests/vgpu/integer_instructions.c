// Integer, logic, comparison and data movement instructions.
#include "examples.h"

TEST(integer_arithmetic_wraps_or_saturates) {
    static const struct example examples[] = {
        {"add.s16 h, h1, h2", {0x7fff, 2}, 0x8001},
        {"add.u32 r, r1, -1", {0}, 0xffffffff},
        {"add.s64 x, x1, x2", {-1, 0x100000001}, 0x100000000},
        {"add.sat.s32 r, r1, r2", {0x7ffffff0, 0x20}, 0x7fffffff},
        {"add.u16x2 r, r1, r2", {0x0001ffff, 0x00020002}, 0x00030001},
        {"sub.u32 r, 010, 0b11", {0}, 5},
        {"sub.sat.s32 r, r1, r2", {0x80000001, 5}, 0x80000000},
        {"neg.s32 r, r1", {5}, 0xfffffffb},
        {"abs.s16 h, h1", {0xfffb}, 5},
        {"abs.s32 r, r1", {0x80000000}, 0x80000000},
        {"abs.s64 x, x1", {-7}, 7},
        {"sad.s32 r, r1, r2, r3", {-3, 4, 10}, 17},
        {"sad.u32 r, r1, r2, r3", {-3, 4, 0}, 0xfffffff9},
        {"min.s32 r, r1, r2", {-1, 1}, 0xffffffff},
        {"min.u32 r, r1, r2", {-1, 1}, 1},
        {"max.s64 x, x1, x2", {-1, 1}, 1},
        {"max.u16 h, h1, h2", {-1, 1}, 0xffff},
        {"min.relu.s32 r, r1, r2", {-5, 3}, 0},
        {"max.s16x2 r, r1, r2", {0xffff0005, 0x0001fff0}, 0x00010005},
    };
    CHECK_EXAMPLES(examples);
}

TEST(products_have_low_high_and_wide_forms) {
    static const struct example examples[] = {
        {"mul.lo.s32 r, r1, r2", {-3, 5}, 0xfffffff1},
        {"mul.hi.s16 h, h1, h2", {0x8000, 2}, 0xffff},
        {"mul.hi.u32 r, r1, r2", {-1, -1}, 0xfffffffe},
        {"mul.hi.s32 r, r1, r2", {-1, -1}, 0},
        {"mul.hi.u64 x, x1, x2", {-1, -1}, -2},
        {"mul.hi.s64 x, x1, x2", {INT64_MIN, 6}, -3},
        {"mul.wide.s16 r, h1, h2", {-2, 3}, 0xfffffffa},
        {"mul.wide.u32 x, r1, r2", {-1, 2}, 0x1fffffffe},
        {"mul.wide.s32 x, r1, -4", {3}, -12},
        {"mad.lo.s64 x, x1, x2, x3", {3, 4, -2}, 10},
        {"mad.hi.u32 r, r1, r2, r3", {0x80000000, 8, 1}, 5},
        {"mad.hi.sat.s32 r, r1, r2, r3", {0x40000000, 0x40000000, 0x7fffffff}, 0x7fffffff},
        {"mad.wide.s32 x, r1, r2, x3", {-1, 2, 0x100000000}, 0xfffffffe},
        {"mul24.lo.s32 r, r1, r2", {0x11ffffff, 2}, 0xfffffffe},
        {"mul24.hi.u32 r, r1, r2", {0x800000, 0x800000}, 0x40000000},
        {"mad24.lo.u32 r, r1, r2, r3", {0x1000002, 3, 4}, 10},
        {"mad24.hi.sat.s32 r, r1, r2, r3", {0x400000, 0x400000, 0x7fffffff}, 0x7fffffff},
        {"dp4a.s32.u32 r, r1, r2, r3", {0xff020304, 0xff010101, 1000}, 754},
        {"dp2a.lo.u32.s32 r, r1, r2, r3", {0x00020003, 0x0505ff04, 0}, 10},
        {"dp2a.hi.u32.s32 r, r1, r2, r3", {0x00020003, 0x0505ff04, 0}, 25},
    };
    CHECK_EXAMPLES(examples);
}

TEST(division_truncates_and_never_traps) {
    static const struct example examples[] = {
        {"div.s32 r, r1, r2", {-7, 2}, 0xfffffffd},
        {"div.u32 r, r1, r2", {-7, 2}, 0x7ffffffc},
        {"div.s16 h, h1, h2", {-8, -2}, 4},
        {"div.u64 x, x1, x2", {-2, -1}, 0},
        {"div.s64 x, x1, x2", {INT64_MIN, -1}, INT64_MIN},
        {"div.u32 r, r1, r2", {5, 0}, 0xffffffff},
        {"rem.s32 r, r1, r2", {-7, 2}, 0xffffffff},
        {"rem.s64 x, x1, x2", {INT64_MIN, -1}, 0},
        {"rem.u16 h, h1, h2", {0xffff, 10}, 5},
    };
    CHECK_EXAMPLES(examples);
}

TEST(carries_pass_along_a_chain) {
    static const struct example examples[] = {
        {"add.cc.u32 r1, r1, r2; addc.u32 r, r3, 0", {-1, 1, 7}, 8},
        {"add.cc.s32 r1, r1, r2; addc.u32 r, r3, 0", {0x7fffffff, 1, 7}, 7},
        {"add.cc.u64 x1, x1, 1; addc.cc.u64 x2, x2, 0; addc.u64 x, x3, 0", {-1, -1, 7}, 8},
        {"sub.cc.u32 r1, r1, r2; subc.u32 r, r3, 0", {1, 2, 7}, 6},
        {"sub.cc.s64 x1, x1, 1; subc.cc.s64 x2, x2, 0; subc.s64 x, x3, 0", {0, 0, 7}, 6},
        {"sub.cc.s64 x1, x1, 1; subc.cc.s64 x2, x2, 0; subc.s64 x, x3, 0", {0, 1, 7}, 7},
        {"mad.lo.cc.u32 r3, r1, r2, r3; madc.hi.u32 r, r1, r2, 0", {-1, 2, 2}, 2},
        {"add.cc.u32 r3, r3, r3; madc.lo.cc.u64 x, x1, x2, 1", {3, 4, 0x80000000}, 14},
    };
    CHECK_EXAMPLES(examples);
}

TEST(shifts_clamp_their_amount) {
    static const struct example examples[] = {
        {"shl.b32 r, r1, r2", {3, 31}, 0x80000000},
        {"shl.b32 r, r1, r2", {3, 32}, 0},
        {"shl.b64 x, x1, r2", {3, 64}, 0},
        {"shr.u32 r, r1, r2", {0x80000000, 31}, 1},
        {"shr.b16 h, h1, r2", {0x8000, 16}, 0},
        {"shr.s16 h, h1, r2", {0x8000, 4}, 0xf800},
        {"shr.s32 r, r1, r2", {0x80000000, 1000}, 0xffffffff},
        {"shr.u64 x, x1, r2", {-1, 64}, 0},
        {"shf.l.wrap.b32 r, r1, r2, r3", {0xab000000, 0x123456, 40}, 0x123456ab},
        {"shf.l.clamp.b32 r, r1, r2, r3", {0xab000000, 0x123456, 40}, 0xab000000},
        {"shf.r.wrap.b32 r, r1, r2, r3", {0xab000000, 0x123456, 8}, 0x56ab0000},
        {"shf.r.clamp.b32 r, r1, r2, r3", {0xab000000, 0x123456, 99}, 0x123456},
    };
    CHECK_EXAMPLES(examples);
}

TEST(bits_are_combined_counted_and_found) {
    static const struct example examples[] = {
        {"and.b32 r, r1, r2", {12, 10}, 8},
        {"or.b16 h, h1, h2", {12, 10}, 14},
        {"xor.b64 x, x1, x2", {12, 10}, 6},
        {"not.b16 h, h1", {1}, 0xfffe},
        {"not.pred p, p1; xor.pred q, p, p2", {0, 0}, 3},
        {"and.pred p, p1, !p2; or.pred q, !p1, p2", {1, 0}, 1},
        {"cnot.b32 r, r1", {0}, 1},
        {"lop3.b32 r, r1, r2, r3, 0x1a", {0xf0, 0xcc, 0xaa}, 0x1a},
        {"popc.b32 r, r1", {0x80000003}, 3},
        {"popc.b64 r, x1", {-1}, 64},
        {"clz.b32 r, r1", {0}, 32},
        {"clz.b64 r, x1", {0x100}, 55},
        {"bfind.u32 r, r1", {0x80}, 7},
        {"bfind.u64 r, x1", {0}, 0xffffffff},
        {"bfind.s32 r, r1", {0xffffff00}, 7},
        {"bfind.s64 r, x1", {-1}, 0xffffffff},
        {"bfind.shiftamt.u32 r, r1", {0x80}, 24},
        {"fns.b32 r, r1, r2, r3", {0xaaaaaaaa, 2, 2}, 5},
        {"fns.b32 r, r1, r2, r3", {0xaaaaaaaa, 2, -1}, 1},
        {"fns.b32 r, r1, r2, r3", {0xaaaaaaaa, 2, -2}, 0xffffffff},
        {"fns.b32 r, r1, r2, r3", {0xaaaaaaaa, 3, 0}, 3},
        {"brev.b32 r, r1", {6}, 0x60000000},
        {"brev.b64 x, x1", {1}, INT64_MIN},
    };
    CHECK_EXAMPLES(examples);
}

TEST(fields_and_bytes_are_moved) {
    static const struct example examples[] = {
        {"bfe.u32 r, r1, r2, r3", {0x12345678, 8, 12}, 0x456},
        {"bfe.u32 r, r1, r2, r3", {0xf2345678, 28, 12}, 0xf},
        {"bfe.s32 r, r1, r2, r3", {0x80, 4, 4}, 0xfffffff8},
        {"bfe.s32 r, r1, r2, r3", {0x80000000, 40, 4}, 0xffffffff},
        {"bfe.s64 x, x1, r2, r3", {-1, 4, 0}, 0},
        {"bfe.u64 x, x1, r2, r3", {-1, 0x104, 200}, 0x0fffffffffffffff},
        {"bfi.b32 r, r1, r2, r3, 8", {0x1ab, -1, 4}, 0xfffffabf},
        {"bfi.b64 x, x1, x2, r3, 8", {0xff, 1, 60}, 0xf000000000000001},
        {"bfi.b32 r, r1, r2, r3, 8", {0xff, 1, 32}, 1},
        {"szext.wrap.s32 r, r1, r2", {0x1c, 35}, 0xfffffffc},
        {"szext.clamp.u32 r, r1, r2", {-1, 35}, 0xffffffff},
        {"szext.wrap.u32 r, r1, r2", {-1, 32}, 0},
        {"bmsk.wrap.b32 r, r1, r2", {33, 2}, 6},
        {"bmsk.clamp.b32 r, r1, r2", {28, 99}, 0xf0000000},
        {"prmt.b32 r, r1, r2, r3", {0x33221100, 0x77665584, 0x7c41}, 0x77ff8411},
        {"prmt.b32.f4e r, r1, r2, r3", {0x33221100, 0x77665544, 3}, 0x66554433},
        {"prmt.b32.b4e r, r1, r2, r3", {0x33221100, 0x77665544, 1}, 0x66770011},
        {"prmt.b32.rc8 r, r1, r2, r3", {0x33221100, 0x77665544, 2}, 0x22222222},
        {"prmt.b32.ecl r, r1, r2, r3", {0x33221100, 0x77665544, 2}, 0x33222222},
        {"prmt.b32.ecr r, r1, r2, r3", {0x33221100, 0x77665544, 2}, 0x22221100},
        {"prmt.b32.rc16 r, r1, r2, r3", {0x33221100, 0x77665544, 1}, 0x33223322},
    };
    CHECK_EXAMPLES(examples);
}

TEST(integers_are_compared_and_selected) {
    static const struct example examples[] = {
        {"setp.lt.s32 p|q, r1, r2", {-1, 1}, 1},
        {"setp.lt.u32 p|q, r1, r2", {-1, 1}, 2},
        {"setp.hs.u64 p, x1, x2", {-1, 1}, 1},
        {"setp.le.s64 p, x1, x2", {INT64_MIN, 0}, 1},
        {"setp.gt.s16 p, h1, h2", {1, 0x8000}, 1},
        {"setp.hi.u16 p, h1, h2", {1, 0x8000}, 0},
        {"setp.eq.b16 p, h1, -1", {0xffff}, 1},
        {"setp.ne.b32 p, r1, -1", {0xffffffff}, 0},
        {"setp.eq.and.s32 p|q, r1, r2, p3", {1, 2, 1}, 2},
        {"setp.eq.or.u32 p|q, r1, r2, !p3", {1, 2, 0}, 3},
        {"setp.ge.xor.s64 p|q, x1, x2, p3", {2, 2, 1}, 2},
        {"set.lt.u32.s32 r, r1, r2", {-1, 0}, 0xffffffff},
        {"set.lt.f32.u16 r, h1, h2", {1, 2}, 0x3f800000},
        {"set.eq.and.s32.b64 r, x1, x2, p3", {1, 1, 0}, 0},
        {"selp.b64 x, x1, x2, p3", {4, 5, 0}, 5},
        {"selp.s16 h, -1, 0, !p3", {0, 0, 0}, 0xffff},
        {"slct.u32.s32 r, r1, r2, r3", {4, 5, 0x80000000}, 5},
        {"slct.u64.f32 x, x1, x2, r3", {4, 5, 0x80000000}, 4},
        {"@p1 mov.b32 r, 3; @!p1 mov.b32 r, 4; @p2 mov.u32 r, %laneid", {0, 0}, 4},
    };
    CHECK_EXAMPLES(examples);
}

TEST(integers_change_size_by_their_source_type) {
    static const struct example examples[] = {
        {"cvt.s64.s32 x, r1", {0x80000000}, 0xffffffff80000000},
        {"cvt.u64.s16 x, h1", {0x8000}, 0xffffffffffff8000},
        {"cvt.s64.u32 x, r1", {0x80000000}, 0x80000000},
        {"cvt.s32.s8 r, r1", {0x180}, 0xffffff80},
        {"cvt.u16.u64 h, x1", {0x12345}, 0x2345},
        {"cvt.s8.u32 r, r1", {0x180}, 0xffffff80},
        {"cvt.u8.s32 r, r1", {-1}, 0xff},
        {"cvt.sat.s8.s32 r, r1", {-300}, 0xffffff80},
        {"cvt.sat.s16.s32 r, r1", {-300}, 0xfffffed4},
        {"cvt.sat.u16.s64 h, x1", {-1}, 0},
        {"cvt.sat.s32.u64 r, x1", {-1}, 0x7fffffff},
    };
    CHECK_EXAMPLES(examples);
}

TEST(values_are_packed_loaded_and_stored) {
    static const struct example examples[] = {
        {"mov.b32 r, {h1, h2}", {1, 2}, 0x00020001},
        {"mov.b64 x, {h1, h2, h3, h1}", {1, 2, 3}, 0x0001000300020001},
        {"mov.b64 {_, r}, x1", {0x1122334455667788}, 0x11223344},
        {"mov.b64 {h1, h2, h, h3}, x1", {0x1122334455667788}, 0x3344},
        {".reg .b128 w<2>; mov.b128 w0, {x1, x2}; mov.b128 w1, w0; mov.b128 {x1, x}, w1",
         {1, 2},
         2},
        {"mov.u32 r, WARP_SZ", {0}, 32},
        {".local .b8 v[4]; st.local.u8 [v+1], r1; ld.local.s8 x, [v+1]", {0x180}, -128},
        {".local .b32 v; st.local.u32 [v], x1; ld.local.u16 r, [v+2]", {0x1fedc0000}, 0xfedc},
        {".local .b32 v; st.local.u32 [v], r1; ld.local.s32 x, [v]", {0xfffffffe}, -2},
        {".local .b32 v; st.local.v4.b8 [v], {h1, h2, h3, 4}; ld.local.b32 r, [v]",
         {1, 2, 3},
         0x04030201},
        {".shared .align 16 .b8 v[16]; st.shared.v2.b64 [v], {x1, x2};"
         "ld.volatile.shared.v4.u32 {r1, r2, r, r3}, [v]",
         {1, 2},
         2},
        {".shared .align 16 .b8 v[16]; .reg .b128 w; mov.b128 w, {x1, x2}; st.shared.b128 [v], w;"
         "ld.relaxed.cta.shared.b128 w, [v]; mov.b128 {x1, x}, w",
         {1, 2},
         2},
        {".shared .b32 v[2]; mov.u32 r2, v; sub.u32 r2, r2, 0x7ff000; st.shared.b32 [r2+0x7ff004], "
         "r1;"
         "ld.b32 r, [v+4]",
         {9},
         9},
        {".shared .b32 v; cvta.shared.u64 x1, v; isspacep.shared p, x1; isspacep.global q, x1",
         {0},
         1},
        {".local .b32 v; cvta.local.u64 x1, v; isspacep.local p, x1; isspacep.global q, %out",
         {0},
         3},
    };
    CHECK_EXAMPLES(examples);
}

#define ATOMIC(type, result, operation)                                                            \
    ".shared .b64 v; st.shared.b64 [v], x1;" operation "; ld.shared." type " " result ", [v]"

TEST(atomics_leave_the_defined_value) {
    static const struct example examples[] = {
        {".shared .b32 v; st.shared.b32 [v], r1; atom.shared.add.u32 r, [v], r2", {5, 6}, 5},
        {ATOMIC("b64", "x", "atom.shared.add.u32 _, [v], r2"), {0xffffffff, 2}, 1},
        {ATOMIC("b64", "x", "red.release.cta.shared.add.u64 [v], x2"),
         {0xffffffff, 2},
         0x100000001},
        {ATOMIC("b32", "r", "red.shared.min.s32 [v], r2"), {1, -1}, 0xffffffff},
        {ATOMIC("b32", "r", "red.shared.min.u32 [v], r2"), {1, -1}, 1},
        {ATOMIC("b64", "x", "red.shared.max.s64 [v], x2"), {-5, 1}, 1},
        {ATOMIC("b32", "r", "red.shared.inc.u32 [v], r2"), {3, 4}, 4},
        {ATOMIC("b32", "r", "red.shared.inc.u32 [v], r2"), {4, 4}, 0},
        {ATOMIC("b32", "r", "red.shared.dec.u32 [v], r2"), {0, 4}, 4},
        {ATOMIC("b32", "r", "red.shared.dec.u32 [v], r2"), {9, 4}, 4},
        {ATOMIC("b32", "r", "red.shared.dec.u32 [v], r2"), {4, 4}, 3},
        {ATOMIC("b32", "r", "red.shared.and.b32 [v], r2"), {12, 10}, 8},
        {ATOMIC("b64", "x", "red.shared.or.b64 [v], x2"), {12, 10}, 14},
        {ATOMIC("b32", "r", "red.shared.xor.b32 [v], r2"), {12, 10}, 6},
        {ATOMIC("b64", "x", "atom.acq_rel.sys.shared.exch.b64 x3, [v], x2"), {12, 10}, 10},
        {ATOMIC("b32", "r", "atom.shared.cas.b32 r1, [v], r2, r3"), {1, 1, 7}, 7},
        {ATOMIC("b32", "r", "atom.shared.cas.b32 r1, [v], r2, r3"), {1, 2, 7}, 1},
        {ATOMIC("b32", "r", "atom.shared.cas.b16 h1, [v+2], h2, h3"), {0x10002, 1, 7}, 0x70002},
        {ATOMIC("b32", "r", "red.shared.add.f32 [v], r2"), {1, 1}, 2},
        {"st.b32 [%out+8000], r1; red.add.f32 [%out+8000], r2; ld.b32 r, [%out+8000]", {1, 1}, 0},
        {ATOMIC("b64", "x", "red.shared.add.f64 [v], 1.0"),
         {0x3ff0000000000000},
         0x4000000000000000},
        {ATOMIC("b32", "r", "red.shared.add.noftz.f16x2 [v], r2"),
         {0x3c000001, 0x3c000001},
         0x40000002},
        {".shared .align 16 .b64 v[2]; .reg .b128 w<3>; mov.b128 w0, {x1, x2}; mov.b128 w1, {x2, "
         "x3};"
         "atom.shared.exch.b128 w2, [v], w0; atom.shared.cas.b128 w2, [v], w0, w1;"
         "atom.shared.cas.b128 w2, [v], w0, w0; ld.shared.b64 x, [v+8]",
         {1, 2, 3},
         3},
    };
    CHECK_EXAMPLES(examples);
}
