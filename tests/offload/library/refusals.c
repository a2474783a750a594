// Device code that cannot be run. Each case registers an image as a library's constructor would.
#include <elf.h>
#include <string.h>

#include "offload.h"
#include "offload/abi.h"

void __tgt_register_lib(const struct binary_descriptor *binary);
int __tgt_target_kernel(const struct source_location *location, int64_t device, int32_t teams,
                        int32_t threads, const void *region,
                        const struct kernel_arguments *arguments);

#define PTX(target) ".version 8.0\n.target " target "\n.address_size 64\n"

static char region;
static struct offload_entry entries[2] = {
    {.version = ENTRY_VERSION, .kind = ENTRY_KIND_OPENMP, .host = &region, .name = "kernel"},
    {.version = ENTRY_VERSION, .kind = ENTRY_KIND_OPENMP, .flags = ENTRY_REQUIRES, .name = ""},
};
static struct image_descriptor images[3];
static struct binary_descriptor binary = {0, images, entries, entries + 2};

static void add_bytes(const void *bytes, size_t size) {
    images[binary.image_count++] =
        (struct image_descriptor){.start = bytes, .end = (const char *)bytes + size};
}

static void add_text(const char *text) { add_bytes(text, strlen(text)); }

static void launch_registered_kernel(void) {
    struct kernel_arguments arguments = {.version = KERNEL_ARGUMENTS_VERSION};
    CHECK_EQ(__tgt_target_kernel(NULL, 0, 0, 0, &region, &arguments), 0);
}

static void expect_the_host(void) {
    __tgt_register_lib(&binary);
    int on_host = 0;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    CHECK(on_host && omp_get_num_devices() == 0);
}

// A refused program runs on the host with a warning, or stops if offload is mandatory.
#define REFUSAL_TEST(name, reason, ...)                                                            \
    SCENARIO(name##_scenario) {                                                                    \
        __VA_ARGS__;                                                                               \
        expect_the_host();                                                                         \
    }                                                                                              \
    TEST(name) {                                                                                   \
        struct outcome outcome = RUN_SCENARIO(name##_scenario);                                    \
        CHECK_CONTAINS(outcome.output, "warning: target regions run on the host: ");               \
        CHECK_CONTAINS(outcome.output, reason);                                                    \
        CHECK_EQ(outcome.status, 0);                                                               \
        CHECK_STOPS(name##_scenario, reason, "OMP_TARGET_OFFLOAD=mandatory");                      \
    }

static void add_elf(int machine) {
    static Elf64_Ehdr header = {.e_ident = ELFMAG};
    header.e_machine = machine;
    add_bytes(&header, sizeof header);
}

static void use_entries_of_clang_19(void) {
    static const void *const old[4] = {&region, "kernel"};
    binary.entries = (const void *)old;
    binary.entries_end = (const void *)(old + 4);
    add_elf(EM_CUDA);
}

REFUSAL_TEST(older_compiler_is_refused, "built by clang-19 or older", use_entries_of_clang_19())
REFUSAL_TEST(later_gpu_is_refused, "is for sm_990, which", add_text(PTX("sm_990")))
REFUSAL_TEST(specific_gpu_is_refused, "is for sm_89a, which", add_text(PTX("sm_89a")))
REFUSAL_TEST(amd_code_is_refused, "is for an AMD GPU", add_elf(EM_AMDGPU))
// The virtual GPU runs no cubin, and a real one none that names no architecture.
REFUSAL_TEST(cubin_is_refused, "its device code is", add_elf(EM_CUDA))
REFUSAL_TEST(bitcode_is_refused, "is LLVM bitcode", add_text("BC\xc0\xde"))
REFUSAL_TEST(empty_image_is_refused, "neither PTX nor a cubin", add_text(""))
REFUSAL_TEST(other_device_runtime_is_refused, "does not hold Heddle's device runtime",
             add_text(PTX("sm_70") ".global .u64 kernel_kernel_environment[6];"))
REFUSAL_TEST(reverse_offload_is_refused, "requires reverse_offload", add_text(PTX("sm_70")),
             entries[1].data = REQUIRES_REVERSE_OFFLOAD)
REFUSAL_TEST(unified_memory_is_refused_without_the_hardware, "requires unified_shared_memory",
             add_text(PTX("sm_70")), entries[1].data = REQUIRES_UNIFIED_MEMORY)

static void register_late_and_launch(const char *image) {
    int x = 0;
#pragma omp target enter data map(to : x)
    add_text(image);
    __tgt_register_lib(&binary);
    CHECK_EQ(on_device(&x), 0);
    launch_registered_kernel();
}

SCENARIO(registers_a_refused_image_late) { register_late_and_launch(PTX("sm_990")); }
SCENARIO(registers_malformed_ptx) { register_late_and_launch(PTX("sm_70") "nonsense\n"); }

TEST(late_library_that_cannot_run_stops_at_its_first_region) {
    CHECK_STOPS(registers_a_refused_image_late, "is for sm_990");
    CHECK_STOPS(registers_malformed_ptx, "the driver cannot load the device code of ");
}

PROCESS_TEST(best_of_several_images_is_chosen) {
    add_text(PTX("sm_70"));
    add_text(PTX("sm_80") ".visible .entry kernel(.param .u64 environment)\n{\n\tret;\n}\n");
    add_text(PTX("sm_990"));
    __tgt_register_lib(&binary);
    launch_registered_kernel();
}
