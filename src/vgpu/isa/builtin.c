// The functions that the driver gives to kernels: vprintf, malloc, free and __assertfail.
#include "base/message.h"
#include "vgpu/isa/isa.h"
#include "vgpu/isa/number.h"
#include "vgpu/machine/access.h"
#include "vgpu/machine/memory.h"

enum { HEAP_ALIGNMENT = 16, MAX_FIELD_WIDTH = 1 << 16, NONE = -1 };

// A call takes whole records of the buffer, which holds 4,096 of them by default.
enum { MAX_PRINTF_ARGUMENTS = 32, PRINTF_RECORD = 256 };

// Appends a device string of at most `limit` characters, and a NUL, to the launch's text. Returns
// where it starts.
static size_t fetch_string(struct thread *thread, const struct instruction *in, uint64_t address,
                           uint64_t limit) {
    struct launch *launch = thread->launch;
    size_t start = launch->text.count;
    for (uint64_t i = 0; i < limit; i++) {
        char c = (char)*locate(thread, in, address + i, 1, READ);
        if (!c) break;
        VECTOR_PUSH(launch->text, c);
    }
    VECTOR_PUSH(launch->text, '\0');
    return start;
}

struct printing {
    struct thread *thread;
    const struct instruction *in;
    size_t at;         // In the format, which starts the launch's text.
    uint64_t argument; // The address of the next one.
    unsigned arguments_read;
};

struct conversion {
    char flags[8];
    int width, precision;
    unsigned bits; // Of an integer.
    char letter;
};

static char next_character(const struct printing *printing) {
    return printing->thread->launch->text.at[printing->at];
}

static bool next_is_among(const struct printing *printing, const char *set) {
    return next_character(printing) && strchr(set, next_character(printing));
}

static uint64_t next_argument(struct printing *printing, unsigned size) {
    uint64_t address = align_up(printing->argument, size);
    printing->argument = address + size;
    printing->arguments_read++;
    return read_memory(locate(printing->thread, printing->in, address, size, READ), size);
}

static int read_field_size(struct printing *printing) {
    int64_t size = 0;
    if (next_is_among(printing, "*")) {
        printing->at++;
        size = (int32_t)next_argument(printing, sizeof(int32_t));
    }
    for (; next_is_among(printing, "0123456789"); printing->at++)
        size =
            size > MAX_FIELD_WIDTH || size < 0 ? size : 10 * size + next_character(printing) - '0';
    return (int)(size > MAX_FIELD_WIDTH    ? MAX_FIELD_WIDTH
                 : size < -MAX_FIELD_WIDTH ? -MAX_FIELD_WIDTH
                                           : size);
}

// The percent sign has been taken.
static struct conversion read_conversion(struct printing *printing) {
    struct conversion conversion = {.precision = NONE, .bits = 32};
    for (; next_is_among(printing, "-+ #0"); printing->at++)
        if (!strchr(conversion.flags, next_character(printing)))
            conversion.flags[strlen(conversion.flags)] = next_character(printing);
    conversion.width = read_field_size(printing);
    if (next_is_among(printing, ".")) {
        printing->at++;
        conversion.precision = read_field_size(printing);
    }
    // CUDA knows the lengths h, l and ll, and takes any other for an unknown conversion.
    if (next_is_among(printing, "hl")) {
        conversion.bits = next_character(printing) == 'h' ? 16 : 64;
        printing->at++;
        if (conversion.bits == 64 && next_is_among(printing, "l")) printing->at++;
    }
    conversion.letter = next_character(printing);
    if (conversion.letter) printing->at++;
    return conversion;
}

// Prints `value` as the conversion says, with the host's length modifier for its type.
#define PRINT(out, conversion, length, value)                                                      \
    do {                                                                                           \
        char format[24];                                                                           \
        snprintf(format, sizeof format, "%%%s*.*" length "%c", (conversion)->flags,                \
                 (conversion)->letter);                                                            \
        fprintf(out, format, (conversion)->width, (conversion)->precision, value);                 \
    } while (0)

// With no `out`, only reads what the conversion needs. Returns false for an unknown one.
static bool print_conversion(struct printing *printing, const struct conversion *conversion,
                             FILE *out) {
    char letter = conversion->letter;
    if (!letter || !strchr("diouxXcpsfeEgGaA", letter)) {
        if (letter && strchr("hjztLF", letter))
            WARN_ONCE("virtual GPU: as on hardware, printf copies a conversion with '%c' to its "
                      "output, and gives its argument to the next one",
                      letter);
        return false;
    }
    if (printing->arguments_read >= MAX_PRINTF_ARGUMENTS) {
        WARN_ONCE("virtual GPU: as on hardware, printf takes only %d arguments",
                  MAX_PRINTF_ARGUMENTS);
        return false;
    }
    bool is_word = letter == 'c' || (strchr("diouxX", letter) && conversion->bits < 64);
    uint64_t value = next_argument(printing, is_word ? sizeof(uint32_t) : sizeof(uint64_t));
    const char *string = "(null)";
    if (letter == 's' && value) {
        uint64_t limit = conversion->precision < 0 ? UINT64_MAX : (uint64_t)conversion->precision;
        size_t start = fetch_string(printing->thread, printing->in, value, limit);
        string = printing->thread->launch->text.at + start;
    }
    if (!out) return true;
    if (letter == 's')
        PRINT(out, conversion, "", string);
    else if (letter == 'c')
        PRINT(out, conversion, "", (int)value);
    else if (letter == 'p')
        PRINT(out, conversion, "", (void *)(uintptr_t)value);
    else if (strchr("di", letter))
        PRINT(out, conversion, "l", sign_extend(value, conversion->bits));
    else if (strchr("ouxX", letter))
        PRINT(out, conversion, "l", zero_extend(value, conversion->bits));
    else
        PRINT(out, conversion, "", as_f64(value));
    return true;
}

static unsigned print_all(struct printing printing, FILE *out) {
    while (next_character(&printing)) {
        size_t start = printing.at++;
        if (printing.thread->launch->text.at[start] == '%') {
            struct conversion conversion = read_conversion(&printing);
            if (print_conversion(&printing, &conversion, out)) continue;
            if (conversion.letter == '%') start = printing.at - 1;
        }
        if (out) fwrite(printing.thread->launch->text.at + start, 1, printing.at - start, out);
    }
    return printing.arguments_read;
}

// Returns the number of arguments, as CUDA's does. A first pass meets any fault before a stream is
// open.
static uint64_t device_vprintf(struct thread *thread, const struct instruction *in,
                               const uint64_t arguments[]) {
    if (!arguments[0]) return (uint64_t)-1;
    thread->launch->text.count = 0;
    fetch_string(thread, in, arguments[0], UINT64_MAX);
    struct printing printing = {.thread = thread, .in = in, .argument = arguments[1]};
    unsigned count = print_all(printing, NULL);
    struct printout printout = {
        .room = align_up(thread->launch->text.count + count * sizeof(uint64_t), PRINTF_RECORD)};
    FILE *out = open_memstream(&printout.text, &printout.length);
    if (!out) fatal("out of memory for a kernel's printf");
    print_all(printing, out);
    fclose(out);
    keep_printout(thread->launch, printout);
    return count;
}

static uint64_t device_malloc(struct thread *thread, UNUSED const struct instruction *in,
                              const uint64_t arguments[]) {
    struct allocation *block = memory_allocate(thread->launch->request.kernel->module->memory,
                                               arguments[0], HEAP_ALIGNMENT, USE_HEAP, NULL);
    if (!block) return 0;
    note_heap_use(thread, (int64_t)block->size);
    return block->address;
}

static uint64_t device_free(struct thread *thread, const struct instruction *in,
                            const uint64_t arguments[]) {
    uint64_t address = arguments[0];
    struct allocation *block = memory_find(address, 1);
    if (block) note_heap_use(thread, -(int64_t)block->size);
    memory_drop(block);
    if (address && !memory_free(address, USE_HEAP)) {
        char where[400] = "not global memory";
        if (space_of(address) == SPACE_GLOBAL) memory_describe(address, 1, where, sizeof where);
        fault(thread, in, FAULT_ADDRESS, "invalid free of %#lx: %s", address, where);
    }
    refresh_cache(thread->launch);
    return 0;
}

static uint64_t device_assert_fail(struct thread *thread, const struct instruction *in,
                                   const uint64_t arguments[]) {
    thread->launch->text.count = 0;
    fetch_string(thread, in, arguments[0], UINT64_MAX);
    size_t file = fetch_string(thread, in, arguments[1], UINT64_MAX);
    size_t function = fetch_string(thread, in, arguments[3], arguments[3] ? UINT64_MAX : 0);
    const char *text = thread->launch->text.at;
    fault(thread, in, FAULT_ASSERTION, "%s:%u: %s: Assertion `%s` failed.", text + file,
          (unsigned)arguments[2], text + function, text);
}

builtin *builtin_named(const char *name) {
    if (!strcmp(name, "vprintf")) return device_vprintf;
    if (!strcmp(name, "malloc")) return device_malloc;
    if (!strcmp(name, "free")) return device_free;
    return strcmp(name, "__assertfail") ? NULL : device_assert_fail;
}
