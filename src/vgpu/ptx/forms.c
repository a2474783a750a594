// Matches a mnemonic against the instruction set's tables of forms.
#include "vgpu/isa/isa.h"
#include "vgpu/ptx/parser.h"

enum { MAX_WORDS = 12 };

struct words {
    struct token opcode, modifiers[MAX_WORDS];
    enum type types[MAX_WORDS]; // TYPE_NONE for a modifier that is not a type.
    unsigned count;
};

// What a modifier means. One that is not here only selects a form, or changes nothing, as the
// hints to caches do.
struct meaning {
    const char *word;
    uint8_t space, rounding, comparison, operation, vector;
    uint16_t flags;
};

#define OPERATION_MEANING(word, id) {word, .operation = OP_##id},
static const struct meaning meanings[] = {
    {"global", .space = SPACE_GLOBAL},
    {"const", .space = SPACE_CONST},
    {"shared", .space = SPACE_SHARED},
    {"shared::cta", .space = SPACE_SHARED},
    {"shared::cluster", .space = SPACE_SHARED}, // Each team is a cluster of its own.
    {"local", .space = SPACE_LOCAL},
    {"param", .space = SPACE_LOCAL},
    {"param::entry", .space = SPACE_LOCAL},
    {"param::func", .space = SPACE_LOCAL},
    {"rz", .rounding = ROUND_ZERO},
    {"rm", .rounding = ROUND_DOWN},
    {"rp", .rounding = ROUND_UP},
    {"rna", .rounding = ROUND_NEAREST_AWAY},
    {"rni", .flags = FLAG_INTEGRAL},
    {"rzi", .rounding = ROUND_ZERO, .flags = FLAG_INTEGRAL},
    {"rmi", .rounding = ROUND_DOWN, .flags = FLAG_INTEGRAL},
    {"rpi", .rounding = ROUND_UP, .flags = FLAG_INTEGRAL},
    {"eq", .comparison = EQUAL},
    {"ne", .comparison = LESS | GREATER},
    {"lt", .comparison = LESS},
    {"le", .comparison = LESS | EQUAL},
    {"gt", .comparison = GREATER},
    {"ge", .comparison = GREATER | EQUAL},
    {"lo", .comparison = LESS},
    {"ls", .comparison = LESS | EQUAL},
    {"hi", .comparison = GREATER, .flags = FLAG_HIGH},
    {"hs", .comparison = GREATER | EQUAL},
    {"equ", .comparison = UNORDERED | EQUAL},
    {"neu", .comparison = UNORDERED | LESS | GREATER},
    {"ltu", .comparison = UNORDERED | LESS},
    {"leu", .comparison = UNORDERED | LESS | EQUAL},
    {"gtu", .comparison = UNORDERED | GREATER},
    {"geu", .comparison = UNORDERED | GREATER | EQUAL},
    {"num", .comparison = LESS | EQUAL | GREATER},
    {"nan", .comparison = UNORDERED},
    {"v2", .vector = 2},
    {"v4", .vector = 4},
    {"v8", .vector = 8},
    {"ftz", .flags = FLAG_FTZ},
    {"sat", .flags = FLAG_SAT},
    {"relu", .flags = FLAG_RELU},
    {"satfinite", .flags = FLAG_SATFINITE},
    {"cc", .flags = FLAG_CARRY_OUT},
    {"clamp", .flags = FLAG_CLAMP},
    {"shiftamt", .flags = FLAG_SHIFT_AMOUNT},
    {"aligned", .flags = FLAG_ALIGNED},
    {"volatile", .flags = FLAG_SYNCHRONIZING},
    {"relaxed", .flags = FLAG_SYNCHRONIZING},
    {"cg", .flags = FLAG_SYNCHRONIZING},
    {"acquire", .flags = FLAG_SYNCHRONIZING | FLAG_ACQUIRE},
    {"release", .flags = FLAG_SYNCHRONIZING | FLAG_RELEASE},
    {"acq_rel", .flags = FLAG_ACQUIRE | FLAG_RELEASE},
    {"cta", .flags = FLAG_TEAM_SCOPE},
    {"cluster", .flags = FLAG_TEAM_SCOPE},
    PTX_OPERATIONS(OPERATION_MEANING)};

static bool split(struct token mnemonic, struct words *words) {
    const char *end = mnemonic.text + mnemonic.length;
    words->count = 0;
    for (const char *at = mnemonic.text; at <= end;) {
        const char *dot = memchr(at, '.', end - at);
        struct token word = {.text = at, .length = (int)((dot ? dot : end) - at)};
        if (!word.length || words->count == MAX_WORDS) return false;
        if (at == mnemonic.text) {
            words->opcode = word;
        } else {
            words->types[words->count] = type_named(word.text, word.length);
            words->modifiers[words->count++] = word;
        }
        at += word.length + 1;
    }
    return true;
}

static bool group_offers(const char *group, struct token word) {
    for (;; group++) {
        size_t length = strcspn(group, "|? ");
        if (length == (size_t)word.length && !memcmp(group, word.text, length)) return true;
        group += length;
        if (*group != '|') return false;
    }
}

// Gives a group the first unused word that it offers, without passing over a type for a later one.
static bool take_word(const char *group, const struct words *words, unsigned *used) {
    bool passed_a_type = false;
    for (unsigned i = 0; i < words->count; i++) {
        if (*used >> i & 1) continue;
        if (!(words->types[i] && passed_a_type) && group_offers(group, words->modifiers[i])) {
            *used |= 1U << i;
            return true;
        }
        passed_a_type |= words->types[i] != TYPE_NONE;
    }
    return false;
}

static bool modifiers_fit(const char *groups, const struct words *words) {
    unsigned used = 0;
    while (*groups) {
        size_t length = strcspn(groups, " ");
        if (!take_word(groups, words, &used) && groups[length - 1] != '?') return false;
        groups += length + (groups[length] == ' ');
    }
    return used == (1U << words->count) - 1;
}

static bool shape_fits(const char *letters, const char *shape) {
    for (; *letters; letters++) {
        if (*letters == '|') continue;
        bool is_parts = *letters == 'x' || *letters == 'X';
        bool may_be_vector = *letters == 'v' || *letters == 'V';
        int wanted = *letters == 'm' ? 'm' : is_parts ? 'v' : 's';
        if (*shape != wanted && !(may_be_vector && *shape == 'v')) return false;
        shape++;
    }
    return !*shape;
}

static void apply_modifiers(const struct words *words, struct instruction *in) {
    unsigned type_count = 0;
    for (unsigned i = 0; i < words->count; i++) {
        if (words->types[i]) in->type[type_count++] = words->types[i];
        for (const struct meaning *known = meanings; known < meanings + COUNT_OF(meanings);
             known++) {
            if (!token_is(words->modifiers[i], known->word)) continue;
            in->space |= known->space;
            in->rounding |= known->rounding;
            in->comparison |= known->comparison;
            in->operation |= known->operation;
            in->vector |= known->vector;
            in->flags |= known->flags;
        }
    }
    if (!in->vector) in->vector = 1;
    if (token_is(words->opcode, "bar")) in->flags |= FLAG_ALIGNED; // Short for barrier.aligned.
}

// With a NULL `shape`, any operands will do.
static const struct form *search_forms(struct token mnemonic, const char *shape,
                                       struct instruction *in) {
    struct words words;
    if (!split(mnemonic, &words)) return NULL;
    for (const struct form *const *table = instruction_set; *table; table++) {
        for (const struct form *form = *table; form->opcode; form++) {
            if (!token_is(words.opcode, form->opcode) || !modifiers_fit(form->modifiers, &words) ||
                (shape && !shape_fits(form->operands, shape)))
                continue;
            *in = (struct instruction){.run = form->run};
            apply_modifiers(&words, in);
            return form;
        }
    }
    return NULL;
}

static struct known_mnemonic *cache_entry(struct parser *parser, struct token mnemonic) {
    return &parser->known[token_hash(mnemonic) % KNOWN_MNEMONICS];
}

void require_known_mnemonic(struct parser *parser, struct token mnemonic) {
    struct instruction unused;
    if (!tokens_equal(cache_entry(parser, mnemonic)->text, mnemonic) &&
        !search_forms(mnemonic, NULL, &unused))
        refuse(parser, "unknown instruction '%.*s'", QUOTE(mnemonic));
}

const struct form *match_form(struct parser *parser, struct token mnemonic, const char *shape,
                              struct instruction *in) {
    struct known_mnemonic *known = cache_entry(parser, mnemonic);
    if (!tokens_equal(known->text, mnemonic) || !shape_fits(known->form->operands, shape)) {
        known->form = search_forms(mnemonic, shape, &known->instruction);
        if (!known->form) refuse(parser, "'%.*s' does not take these operands", QUOTE(mnemonic));
        require_available(parser, mnemonic, shape);
        known->text = mnemonic;
    }
    *in = known->instruction;
    return known->form;
}
