#include "config/scanner.h"

#include "config/text.h"

const struct keyword truths[] = {{"true", 1},    {"false", 0},    {"1", 1},      {"0", 0},
                                 {"on", 1},      {"off", 0},      {"yes", 1},    {"no", 0},
                                 {"t", 1},       {"f", 0},        {".true.", 1}, {".false.", 0},
                                 {"enabled", 1}, {"disabled", 0}, {"y", 1},      {"n", 0},
                                 {".t.", 1},     {".f.", 0},      {NULL, 0}};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_character(char c) {
    return is_digit(c) || c == '_' || (text_lower(c) >= 'a' && text_lower(c) <= 'z');
}

char scan_peek(struct scanner *scanner) {
    for (size_t length; (length = text_space_length(scanner->at));) scanner->at += length;
    return *scanner->at;
}

bool scan_at_end(struct scanner *scanner) { return scan_peek(scanner) == '\0'; }

bool scan_char(struct scanner *scanner, char wanted) {
    return scan_prefix(scanner, (const char[]){wanted, '\0'});
}

bool scan_prefix(struct scanner *scanner, const char *prefix) {
    scan_peek(scanner);
    const char *at = scanner->at;
    for (; *prefix; prefix++, at++)
        if (text_lower(*at) != text_lower(*prefix)) return false;
    scanner->at = at;
    return true;
}

bool scan_word(struct scanner *scanner, const char *word) {
    scan_peek(scanner);
    struct scanner ahead = *scanner;
    if (!scan_prefix(&ahead, word) || is_word_character(*ahead.at)) return false;
    *scanner = ahead;
    return true;
}

bool scan_keyword(struct scanner *scanner, const struct keyword keywords[], int *value) {
    for (const struct keyword *keyword = keywords; keyword->name; keyword++) {
        if (!scan_word(scanner, keyword->name)) continue;
        *value = keyword->value;
        return true;
    }
    return false;
}

static bool scan_digits(struct scanner *scanner, const char *at, uint64_t *value) {
    if (!is_digit(*at)) return false;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *at - '0', &number))
            number = UINT64_MAX;
    scanner->at = at;
    *value = number;
    return true;
}

bool scan_number(struct scanner *scanner, uint64_t *value) {
    bool has_sign = scan_peek(scanner) == '+';
    return scan_digits(scanner, scanner->at + has_sign, value);
}

bool scan_integer(struct scanner *scanner, int min, int max, int *value) {
    char sign = scan_peek(scanner);
    struct scanner ahead;
    uint64_t magnitude;
    if (!scan_digits(&ahead, scanner->at + (sign == '-' || sign == '+'), &magnitude)) return false;
    int64_t number = (int64_t)min_u64(magnitude, INT64_MAX) * (sign == '-' ? -1 : 1);
    if (number < min || number > max) return false;
    *scanner = ahead;
    *value = (int)number;
    return true;
}

bool scan_size(struct scanner *scanner, uint64_t unit, uint64_t *bytes) {
    static const struct keyword shifts[] = {
        {"B", 0},    {"K", 10}, {"KB", 10}, {"KiB", 10}, {"M", 20}, {"MB", 20}, {"MiB", 20},
        {"GiB", 30}, {"G", 30}, {"GB", 30}, {"TiB", 40}, {"T", 40}, {"TB", 40}, {NULL, 0}};
    uint64_t count;
    int shift;
    if (!scan_number(scanner, &count)) return false;
    if (scan_keyword(scanner, shifts, &shift)) unit = UINT64_C(1) << shift;
    if (__builtin_mul_overflow(count, unit, bytes)) *bytes = UINT64_MAX;
    return true;
}

const char *keyword_name(const struct keyword keywords[], int value) {
    for (const struct keyword *keyword = keywords; keyword->name; keyword++)
        if (keyword->value == value) return keyword->name;
    return "";
}
