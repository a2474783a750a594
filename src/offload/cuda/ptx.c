// Mends two things that clang-22 leaves wrong in PTX, while copying it for the driver.
//
// A generic kernel's `.maxntid` leaves out the main thread's warp, so the driver would refuse a
// block that holds a whole team. And a call through a pointer does not allow for the pointer being
// the host address of an `indirect` function.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "device/launch.h"
#include "offload/cuda/image.h"

#define LOOKUP_FUNCTION "heddle_indirect_lookup"
#define LOOKUP_HEADING                                                                             \
    ".func (.param .b64 heddle_result) " LOOKUP_FUNCTION "(.param .b64 heddle_pointer)"

struct rewriter {
    struct image image; // A copy that ends with a NUL.
    struct name_list indirect;
    FILE *out;
    bool in_generic_kernel;
    const char *callee; // The register to replace, further on in the text.
};

// Reads the mode from the initializer of the kernel's environment, which is in bytes or in words.
static bool is_generic(struct image image, const char *kernel) {
    char *pattern;
    if (asprintf(&pattern, " %.*s" KERNEL_ENVIRONMENT_SUFFIX "[",
                 image_identifier_length(image, kernel), kernel) < 0)
        fatal("out of memory for a device image");
    const char *found = image_find(image, image.bytes, pattern);
    size_t length = strlen(pattern);
    free(pattern);
    if (!found) return false;

    char *at;
    size_t elements = strtoul(found + length, &at, 10),
           mode = offsetof(struct kernel_environment, mode);
    at += strcspn(at, "{;");
    unsigned long long value = strtoull(at + 1, &at, 10);
    if (elements != sizeof(struct kernel_environment))
        return (uint8_t)(value >> 8 * mode) == KERNEL_GENERIC;
    for (size_t i = 0; i < mode && *at == ','; i++) value = strtoull(at + 1, &at, 10);
    return value == KERNEL_GENERIC;
}

// Returns the rest of the line.
static const char *rewrite_launch_bound(const struct rewriter *rewriter, const char *number) {
    char *rest;
    uint64_t threads = strtoull(number, &rest, 10);
    if (rewriter->in_generic_kernel) threads += WARP_SIZE;
    fprintf(rewriter->out, ".maxntid %u", (unsigned)min_u64(threads, MAX_BLOCK_THREADS));
    return rest;
}

// Each call has a block of its own, in which a call through a pointer is the one to name a
// register. The look-up goes at the top, before the arguments are stored, and its result replaces
// that register.
static void write_lookup_call(struct rewriter *rewriter, const char *block) {
    const char *call = image_find(rewriter->image, block, "\tcall");
    if (!call) return;
    const char *pointer = call + strcspn(call, "%;");
    if (*pointer != '%') return;
    rewriter->callee = pointer;
    fprintf(rewriter->out,
            "\t.reg .b64 %%heddle_callee;\n"
            "\t{\n"
            "\t.param .b64 heddle_host;\n"
            "\t.param .b64 heddle_device;\n"
            "\tst.param.b64 [heddle_host], %%%.*s;\n"
            "\tcall (heddle_device), " LOOKUP_FUNCTION ", (heddle_host);\n"
            "\tld.param.b64 %%heddle_callee, [heddle_device];\n"
            "\t}\n",
            image_identifier_length(rewriter->image, pointer + 1), pointer + 1);
}

// Returns the rest of the line.
static const char *rewrite_callee(struct rewriter *rewriter, const char *line) {
    const char *name = rewriter->callee + 1;
    fprintf(rewriter->out, "%.*sheddle_callee", (int)(name - line), line);
    rewriter->callee = NULL;
    return name + image_identifier_length(rewriter->image, name);
}

static void write_lookup_function(const struct rewriter *rewriter) {
    FILE *out = rewriter->out;
    fprintf(out, "\n.visible .global .align 8 .u64 " INDIRECT_HOSTS_SYMBOL "[%zu];\n",
            rewriter->indirect.count);
    fputs(LOOKUP_HEADING "\n{\n"
                         "\t.reg .pred %p<1>;\n"
                         "\t.reg .b64 %rd<3>;\n"
                         "\tld.param.b64 %rd0, [heddle_pointer];\n"
                         "\tmov.b64 %rd2, %rd0;\n",
          out);
    for (size_t i = 0; i < rewriter->indirect.count; i++)
        fprintf(out,
                "\tld.global.b64 %%rd1, [" INDIRECT_HOSTS_SYMBOL "+%zu];\n"
                "\tsetp.eq.b64 %%p0, %%rd0, %%rd1;\n"
                "\t@%%p0 ld.global.b64 %%rd2, [%s];\n",
                i * sizeof(void *), rewriter->indirect.names[i]);
    fputs("\tst.param.b64 [heddle_result], %rd2;\n\tret;\n}\n", out);
}

// What follows `prefix` at the start of `line`, or NULL.
static const char *after(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

static void rewrite_line(struct rewriter *rewriter, const char *line, const char *end) {
    const char *rest;
    if ((rest = after(line, ".weak .entry ")) || (rest = after(line, ".visible .entry ")) ||
        (rest = after(line, ".entry ")))
        rewriter->in_generic_kernel = is_generic(rewriter->image, rest);
    else if ((rest = after(line, ".maxntid ")))
        line = rewrite_launch_bound(rewriter, rest);
    else if (rewriter->callee && rewriter->callee < end)
        line = rewrite_callee(rewriter, line);
    if (line < end) fwrite(line, 1, (size_t)(end - line), rewriter->out);
    if (rewriter->indirect.count == 0) return;
    if (after(line, ".address_size")) fputs(LOOKUP_HEADING ";\n", rewriter->out);
    if (after(line, "\t{ // callseq")) write_lookup_call(rewriter, line);
}

char *ptx_prepare(struct image image, struct name_list indirect) {
    size_t size = strnlen(image.bytes, image.size), prepared_size;
    char *text = memcpy(allocate_zeroed(size + 1, 1, "a device image"), image.bytes, size);
    char *prepared;
    struct rewriter rewriter = {.image = {text, size},
                                .indirect = indirect,
                                .out = open_memstream(&prepared, &prepared_size)};
    if (!rewriter.out) fatal("out of memory for a device image");
    if (!strstr(text, ".callprototype")) rewriter.indirect.count = 0;

    for (const char *line = text, *end; *line; line = end) {
        end = strchrnul(line, '\n');
        if (*end) end++;
        rewrite_line(&rewriter, line, end);
    }
    if (rewriter.indirect.count > 0) write_lookup_function(&rewriter);
    if (ferror(rewriter.out) || fclose(rewriter.out) != 0)
        fatal("out of memory for a device image");
    free(text);
    return prepared;
}
