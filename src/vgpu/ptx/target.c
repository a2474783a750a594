// A module's header, and which instructions its version and its target allow.
#include <stdlib.h>

#include "vgpu/ptx/parser.h"

enum { NEWEST_PTX_MAJOR = 9 };

// An instruction that has all of the words, in its opcode or among its modifiers, and at least so
// many operands, needs this target and this version. A word after "!" must be absent. Those of
// sm_60 and PTX 6.0 are not listed.
static const struct novelty {
    const char *words[3];
    unsigned target, version, operands;
} novelties[] = {
    {{"alloca"}, 52, 73, 0},
    {{"stacksave"}, 52, 73, 0},
    {{"stackrestore"}, 52, 73, 0},
    {{"shared::cta"}, 52, 78, 0},
    {{"fence"}, 70, 60, 0},
    {{"relaxed"}, 70, 60, 0},
    {{"acquire"}, 70, 60, 0},
    {{"release"}, 70, 60, 0},
    {{"acq_rel"}, 70, 60, 0},
    {{"match"}, 70, 60, 0},
    {{"nanosleep"}, 70, 63, 0},
    {{"cas", "b16"}, 70, 63, 0},
    {{"bmsk"}, 70, 76, 0},
    {{"szext"}, 70, 76, 0},
    {{"mmio"}, 70, 82, 0},
    {{"b128"}, 70, 83, 0},
    {{"set", "u32", "f16x2"}, 53, 65, 0},
    {{"tanh"}, 75, 70, 0},
    {{"ex2", "f16"}, 75, 70, 0},
    {{"ex2", "f16x2"}, 75, 70, 0},
    {{"redux"}, 80, 70, 0},
    {{"bf16"}, 80, 70, 0},
    {{"bf16x2"}, 80, 70, 0},
    {{"tf32"}, 80, 70, 0},
    {{"NaN"}, 80, 70, 0},
    {{"relu"}, 80, 70, 0},
    {{"cvt", "f16x2"}, 80, 70, 0},
    {{"min", "f16"}, 80, 70, 0},
    {{"max", "f16"}, 80, 70, 0},
    {{"min", "f16x2"}, 80, 70, 0},
    {{"max", "f16x2"}, 80, 70, 0},
    {{"L2::256B"}, 80, 74, 0},
    {{"satfinite", "!e4m3x2", "!e5m2x2"}, 70, 81, 0},
    {{"xorsign"}, 86, 72, 0},
    {{"e4m3x2"}, 89, 78, 0},
    {{"e5m2x2"}, 89, 78, 0},
    {{"cluster"}, 90, 78, 0},
    {{"shared::cluster"}, 90, 78, 0},
    {{"add", "bf16"}, 90, 78, 0},
    {{"sub", "bf16"}, 90, 78, 0},
    {{"mul", "bf16"}, 90, 78, 0},
    {{"setp", "bf16"}, 90, 78, 0},
    {{"add", "bf16x2"}, 90, 78, 0},
    {{"sub", "bf16x2"}, 90, 78, 0},
    {{"mul", "bf16x2"}, 90, 78, 0},
    {{"setp", "bf16x2"}, 90, 78, 0},
    {{"set", "bf16"}, 90, 78, 0},
    {{"ex2", "bf16"}, 90, 78, 0},
    {{"tanh", "bf16"}, 90, 78, 0},
    {{"set", "bf16x2"}, 90, 78, 0},
    {{"ex2", "bf16x2"}, 90, 78, 0},
    {{"tanh", "bf16x2"}, 90, 78, 0},
    {{"cvt", "bf16", "!f32"}, 90, 78, 0},
    {{"elect"}, 90, 80, 0},
    {{"u16x2"}, 90, 80, 0},
    {{"s16x2"}, 90, 80, 0},
    {{"relu", "s32"}, 90, 80, 0},
    {{"atom", "b128"}, 90, 83, 0},
    {{"fence", "acquire"}, 90, 86, 0},
    {{"fence", "release"}, 90, 86, 0},
    {{"f32x2"}, 100, 86, 0},
    {{"min", "f32"}, 100, 88, 4},
    {{"max", "f32"}, 100, 88, 4},
    {{"v8"}, 100, 88, 0},
    {{"v4", "b64"}, 100, 88, 0},
    {{"v4", "u64"}, 100, 88, 0},
    {{"v4", "s64"}, 100, 88, 0},
    {{"v4", "f64"}, 100, 88, 0},
};

static bool has_word(struct token mnemonic, const char *word) {
    const char *end = mnemonic.text + mnemonic.length;
    for (const char *at = mnemonic.text; at < end; at++) {
        struct token part = {.text = at};
        while (at < end && *at != '.') at++, part.length++;
        if (token_is(part, word)) return true;
    }
    return false;
}

static bool has_words(struct token mnemonic, const struct novelty *new) {
    for (size_t i = 0; i < COUNT_OF(new->words) && new->words[i]; i++) {
        bool is_negated = new->words[i][0] == '!';
        if (has_word(mnemonic, new->words[i] + is_negated) == is_negated) return false;
    }
    return true;
}

void require_available(struct parser *parser, struct token mnemonic, const char *shape) {
    for (const struct novelty *new = novelties; new < novelties + COUNT_OF(novelties); new ++) {
        if ((parser->target >= new->target && parser->version >= new->version) ||
            !has_words(mnemonic, new) || strlen(shape) < new->operands)
            continue;
        refuse(parser,
               "'%.*s' needs sm_%u and PTX %u.%u, but the module is for sm_%u and PTX %u.%u",
               QUOTE(mnemonic), new->target, new->version / 10, new->version % 10, parser->target,
               parser->version / 10, parser->version % 10);
    }
}

static void expect_version(struct parser *parser) {
    expect(parser, ".version");
    if (parser->token.kind != TOKEN_NUMBER) refuse_token(parser, "a version");
    struct token version = take_token(parser);
    char *dot;
    unsigned long major = strtoul(version.text, &dot, 10);
    if (major > NEWEST_PTX_MAJOR) {
        parser->error->kind = LOAD_TOO_NEW;
        refuse(parser, "version %.*s is newer than %d.x", QUOTE(version), NEWEST_PTX_MAJOR);
    }
    parser->version = 10 * major + (*dot == '.' ? min_u64(strtoul(dot + 1, NULL, 10), 9) : 0);
}

// PTX runs on later GPUs too, unless its target is one GPU (sm_90a) or one family (sm_100f).
static void check_target(struct parser *parser, struct token name) {
    char *suffix;
    unsigned target = min_u64(strtoul(name.text + strlen("sm_"), &suffix, 10), UINT16_MAX);
    unsigned device = parser->module->model->architecture;
    if (target > device)
        refuse(parser, "the target %.*s is newer than the device, which is sm_%u", QUOTE(name),
               device);
    if ((*suffix == 'a' && target != device) || (*suffix == 'f' && target / 10 != device / 10))
        refuse(parser, "the target %.*s leaves out the device, which is sm_%u", QUOTE(name),
               device);
    const struct model *model = model_of(target);
    if (model && parser->version < model->first_ptx)
        refuse(parser, "the target %.*s needs PTX %u.%u", QUOTE(name), model->first_ptx / 10,
               model->first_ptx % 10);
    parser->target = target;
}

void expect_header(struct parser *parser) {
    expect_version(parser);
    expect(parser, ".target");
    do {
        struct token name = expect_name(parser);
        if (!strncmp(name.text, "sm_", 3)) check_target(parser, name);
    } while (accept(parser, ","));
    expect(parser, ".address_size");
    expect(parser, "64");
}
