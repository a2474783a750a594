// List-directed output. A line is gathered as text and printed whole, so that the lines of several
// threads do not mix.
#include "descriptor.h"

struct line {
    uint32_t length;
    bool ends_in_text; // Two character items have no blank between them.
    char text[507];
};

static void flush(struct line *line, const char *format) {
    line->text[line->length] = '\0';
    driver_printf(format, &(char *){line->text});
    line->length = 0;
}

static NOINLINE void put(struct line *line, char character) {
    if (line->length == sizeof line->text - 1) flush(line, "%s");
    line->text[line->length++] = character;
}

static void put_word(struct line *line, const char *word) {
    while (*word) put(line, *word++);
}

static void start_item(struct line *line, bool is_text) {
    if (!is_text || !line->ends_in_text) put(line, ' ');
    line->ends_in_text = is_text;
}

static NOINLINE void put_integer(struct line *line, int64_t value) {
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value, unit = 1;
    if (value < 0) put(line, '-');
    while (size / unit >= 10) unit *= 10;
    for (; unit; unit /= 10) put(line, (char)('0' + size / unit % 10));
}

// Divides a positive value by a power of ten that leaves it from 1 up to 10, and returns the power.
static int normalize(double *value) {
    static const double powers[] = {1e1, 1e2, 1e4, 1e8, 1e16, 1e32, 1e64, 1e128, 1e256};
    int exponent = 0;
    for (int i = 8; i >= 0; i--) {
        if (*value >= powers[i]) *value /= powers[i], exponent += 1 << i;
        if (*value * powers[i] < 10) *value *= powers[i], exponent -= 1 << i;
    }
    return exponent;
}

// Gives as many significant digits as the type is sure to hold, without zeros at the end.
static NOINLINE void put_real(struct line *line, double value, int digits) {
    if (__builtin_isnan(value)) return put_word(line, "NaN");
    if (__builtin_signbit(value)) put(line, '-'), value = -value;
    if (__builtin_isinf(value)) return put_word(line, "Inf");
    int exponent = value > 0 ? normalize(&value) : 0;
    uint64_t unit = 1;
    for (int i = 1; i < digits; i++) unit *= 10;
    uint64_t rest = (uint64_t)(value * (double)unit + 0.5);
    if (rest == 10 * unit) rest /= 10, exponent++;
    bool is_plain = exponent >= -1 && exponent < digits;
    for (int before = is_plain ? exponent + 1 : 1; rest || before >= 0; before--, unit /= 10) {
        if (before == 0) put(line, '.');
        if (!rest && before <= 0) break;
        put(line, (char)('0' + rest / unit));
        rest %= unit;
    }
    if (!is_plain) put(line, 'E'), put_integer(line, exponent);
}

WEAK struct line *_FortranAioBeginExternalListOutput(int unit, const char *, int source_line) {
    enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };
    if (unit != ERROR_UNIT && unit != OUTPUT_UNIT)
        fail("a target region wrote to unit %lld at line %lld, and can only print", unit,
             source_line);
    struct line *line = malloc_or_fail(sizeof *line);
    line->length = line->ends_in_text = 0;
    return line;
}

WEAK int _FortranAioEndIoStatement(struct line *line) {
    flush(line, "%s\n");
    free(line);
    return 0;
}

#define DEFINE_OUTPUT(name, parameters, ...)                                                       \
    WEAK bool _FortranAioOutput##name parameters {                                                 \
        start_item(line, false);                                                                   \
        __VA_ARGS__;                                                                               \
        return true;                                                                               \
    }
#define DEFINE_INTEGER(bits)                                                                       \
    DEFINE_OUTPUT(Integer##bits, (struct line * line, int##bits##_t value),                        \
                  put_integer(line, value))
#define DEFINE_REAL(bits, real, digits)                                                            \
    DEFINE_OUTPUT(Real##bits, (struct line * line, real value), put_real(line, value, digits))     \
    DEFINE_OUTPUT(Complex##bits, (struct line * line, real x, real y), put(line, '('),             \
                  put_real(line, x, digits), put(line, ','), put_real(line, y, digits),            \
                  put(line, ')'))

DEFINE_INTEGER(8)
DEFINE_INTEGER(16)
DEFINE_INTEGER(32)
DEFINE_INTEGER(64)
DEFINE_REAL(32, float, 7)
DEFINE_REAL(64, double, 15)
DEFINE_OUTPUT(Logical, (struct line * line, bool value), put(line, value ? 'T' : 'F'))

WEAK bool _FortranAioOutputAscii(struct line *line, const char *text, size_t length) {
    start_item(line, true);
    while (length--) put(line, *text++);
    return true;
}

static int64_t integer_at(const void *element, size_t size) {
    if (size <= 2) return size == 1 ? *(const int8_t *)element : *(const int16_t *)element;
    return size == 4 ? *(const int32_t *)element : *(const int64_t *)element;
}

static bool put_element(struct line *line, const void *element, uint8_t type, size_t size) {
    const float *single = element;
    const double *twice = element;
    switch (type) {
    case TYPE_INTEGER_1 ... TYPE_INTEGER_8:
        return _FortranAioOutputInteger64(line, integer_at(element, size));
    case TYPE_LOGICAL_1:
    case TYPE_LOGICAL_2 ... TYPE_LOGICAL_8:
        return _FortranAioOutputLogical(line, integer_at(element, size));
    case TYPE_REAL_4: return _FortranAioOutputReal32(line, *single);
    case TYPE_REAL_8: return _FortranAioOutputReal64(line, *twice);
    case TYPE_COMPLEX_4: return _FortranAioOutputComplex32(line, single[0], single[1]);
    case TYPE_COMPLEX_8: return _FortranAioOutputComplex64(line, twice[0], twice[1]);
    case TYPE_CHARACTER: return _FortranAioOutputAscii(line, element, size);
    default: fail_plainly("a target region can print only values of the intrinsic types");
    }
}

WEAK bool _FortranAioOutputDescriptor(struct line *line, const struct descriptor *array) {
    for (size_t i = 0, count = element_count(array); i < count; i++)
        put_element(line, element_at(array, i), array->type, array->element_size);
    return true;
}
