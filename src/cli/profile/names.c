#include "cli/profile/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "cli/command.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

// NULL if it cannot be done. The C++ library refuses symbols of more than 1,024 bytes.
static char *demangle(const char *symbol) {
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    if (!cxa_demangle) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        if (library) cxa_demangle = (__typeof__(cxa_demangle))dlsym(library, "__cxa_demangle");
    }
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
}

// A mangled name begins with its scopes, each as a length and a word, up to its first template.
static char *leading_scopes(const char *symbol) {
    char *name = NULL, *rest;
    const char *at = symbol + strlen("_Z");
    for (at += strspn(at, "ZNKL"); isdigit((unsigned char)*at);) {
        size_t length = strtoul(at, &rest, 10);
        if (length > strlen(rest)) break;
        char *longer = format_text("%s%s%.*s", name ?: "", name ? "::" : "", (int)length, rest);
        free(name);
        name = longer;
        at = rest + length;
    }
    return name ?: format_text("%s", symbol);
}

// The length of an operator's name at `at`, or 0. Its signs are no brackets.
static size_t operator_length(const char *text, const char *at) {
    const size_t word = strlen("operator");
    if (!starts_with(at, "operator") || (at > text && is_in_word(at[-1])) || is_in_word(at[word]))
        return 0;
    if (starts_with(at + word, "()") || starts_with(at + word, "[]")) return word + 2;
    size_t signs = strspn(at + word, "<>=!+-*/%&|^~,");
    return word + signs + (at[word + signs] == ' ');
}

// Where a reader of a demangled name stands. Inside other brackets, `<` may be a comparison.
struct depth {
    unsigned angles, others;
};

static void follow_bracket(struct depth *depth, char character) {
    if (strchr("([{", character)) depth->others++;
    if (strchr(")]}", character) && depth->others) depth->others--;
    if (character == '<' && !depth->others) depth->angles++;
    if (character == '>' && !depth->others && depth->angles) depth->angles--;
}

// Keeps what stands outside all brackets, after the return type. A lambda gets the name of the
// function around it.
static char *without_brackets(const char *text, size_t length) {
    char *name = format_text("%.*s", (int)length, text), *out = name;
    struct depth depth = {0};
    for (const char *at = text; at < text + length;) {
        bool is_outside = !depth.angles && !depth.others;
        size_t sign = min_u64(operator_length(text, at), text + length - at);
        if (is_outside && out > name && starts_with(at, "{lambda")) break;
        if (sign) {
            if (is_outside) out = mempcpy(out, at, sign - (at[sign - 1] == ' ' && at[sign] == '<'));
            at += sign;
        } else if (is_outside && *at == ' ') {
            size_t word = strcspn(at + 1, " :");
            bool qualifies = at > text && out > name && (!at[1 + word] || at[1 + word] == ':') &&
                             (starts_with(at, " const") || starts_with(at, " &")) && word <= 5;
            at += qualifies ? 1 + word : 1;
            if (!qualifies) out = name;
        } else if (is_outside && *at == ':' &&
                   (out == name || (out[-1] == ':' && out[-2] == ':'))) {
            at++; // An anonymous namespace was here.
        } else {
            follow_bracket(&depth, *at);
            if (is_outside && !depth.angles && !depth.others) *out++ = *at;
            at++;
        }
    }
    while (out > name && out[-1] == ':') out--;
    *out = '\0';
    return name;
}

// Finds the first of the outermost template arguments that are lambdas. If the function that has
// it was itself made for a lambda, it is one more helper, and the search goes on there.
static char *lambda_owner(const char *text, size_t length) {
    enum { DEEPEST = 16 };
    const char *arguments[DEEPEST], *owner = NULL, *owner_end = NULL;
    unsigned owner_depth = DEEPEST;
    struct depth depth = {0};
    for (const char *at = text; at < text + length; at++) {
        size_t sign = operator_length(text, at);
        if (sign) {
            at += sign - 1;
            continue;
        }
        bool is_argument = depth.angles && depth.angles < owner_depth && !depth.others;
        if (is_argument && starts_with(at, "{lambda")) {
            owner = arguments[owner_depth = depth.angles];
            owner_end = at;
        }
        follow_bracket(&depth, *at);
        if ((*at == '<' || *at == ',') && !depth.others && depth.angles < DEEPEST)
            arguments[depth.angles] = at + 1;
    }
    if (!owner) return NULL;
    return lambda_owner(owner, owner_end - owner) ?: without_brackets(owner, owner_end - owner);
}

// gfortran writes __solver_MOD_relax, and flang _QMsolverPrelax. NULL for any other name.
static char *fortran_name(const char *symbol) {
    const char *separator = starts_with(symbol, "__") ? "_MOD_" : "P";
    const char *module = symbol + (starts_with(symbol, "_QM") ? 3 : 2);
    if (!starts_with(symbol, "__") && !starts_with(symbol, "_QM")) return NULL;
    const char *end = strstr(module, separator);
    return end ? format_text("%.*s::%s", (int)(end - module), module, end + strlen(separator))
               : NULL;
}

// The compilers' suffixes, such as ._omp_fn.0 and .omp_outlined, all follow a dot.
struct name name_of_symbol(const char *symbol) {
    int length = (int)strcspn(symbol, ".");
    char *stem = format_text("%.*s", length, symbol);
    bool is_mangled = starts_with(stem, "_Z");
    char *text = is_mangled ? demangle(stem) : NULL;
    struct name name = {.whole = format_text("%s%s", text ?: stem, symbol + length)};
    if (text) {
        name.function = without_brackets(text, strlen(text));
        name.owner = lambda_owner(text, strlen(text));
    } else {
        name.function =
            is_mangled ? leading_scopes(stem) : fortran_name(stem) ?: format_text("%s", stem);
    }
    free(text);
    free(stem);
    return name;
}

static bool begins_character(char byte) { return (byte & 0xc0) != 0x80; }

size_t text_width(const char *text) {
    size_t width = 0;
    for (; *text; text++) width += begins_character(*text);
    return width;
}

static const char *skip_characters(const char *text, size_t count) {
    for (; *text && (count || !begins_character(*text)); text++) count -= begins_character(*text);
    return text;
}

// Takes the outermost scope from a name that has the most, the last such name if several do.
static bool drop_scope(char *text) {
    char *deepest = NULL;
    unsigned most = 1;
    for (char *word = text; *word; word += strspn(word, " ")) {
        char *end = word + strcspn(word, " ");
        unsigned scopes = 0;
        for (char *at = word; (at = strstr(at, "::")) && at < end; at += 2) scopes++;
        if (scopes >= most) {
            most = scopes;
            deepest = word;
        }
        word = end;
    }
    if (!deepest) return false;
    const char *rest = strstr(deepest, "::") + 2;
    memmove(deepest, rest, strlen(rest) + 1);
    return true;
}

char *name_shorten(const char *name, size_t width) {
    char *text = format_text("%s", name);
    while (text_width(text) > width && drop_scope(text)) continue;
    size_t length = text_width(text), kept = width - strlen("...");
    if (length <= width) return text;
    char *cut = format_text("%.*s...%s", (int)(skip_characters(text, kept / 2) - text), text,
                            skip_characters(text, length - (kept - kept / 2)));
    free(text);
    return cut;
}
