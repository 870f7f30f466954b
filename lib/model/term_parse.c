#include "model/term_parse.h"

#include "model/keys.h"
#include "model/term_split.h"
#include "model/term_value.h"
#include "model/vocabulary.h"
#include "util/text.h"

// NOLINTBEGIN(misc-no-recursion): selectors do not nest

struct term_parser {
    enum subject_kind kind;
    const struct strv *known;
    struct error *error;
    unsigned needs;
    const char *unannounced;
};

#define refuse(parser, ...) error_set((parser)->error, -EINVAL, __VA_ARGS__)

static void add_needs(struct term_parser *parser, unsigned needs, const char *name)
{
    parser->needs |= needs;
    if (needs & NEEDS_UNANNOUNCED && !parser->unannounced)
        parser->unannounced = name;
}

static struct choice *add_choice(struct term *term)
{
    if (array_grow(&term->choices, term->count, sizeof *term->choices) < 0)
        return NULL;
    term->choices[term->count] = (struct choice){ 0 };
    return &term->choices[term->count++];
}

static bool asks_for_unusable(const struct term *term)
{
    if (term->name)
        return streq(term->field.key, "usable") &&
               term_distance(term, &(struct value){ true, { 1 } }) > 0;
    CHOICE_FOREACH (choice, term)
        if (choice->negated && streq(choice->word, "usable"))
            return true;
    return false;
}

/* Parses what is in the brackets at *cursor, and moves past them. */
static int parse_selector(struct term_parser *parser, char **cursor, struct terms *ret_selector)
{
    char *opening = strchr(*cursor, '('), *closing = (char *)term_closing(opening);

    if (parser->kind == OF_DEVICE)
        return refuse(parser, "has() and count() cannot be inside a selector: nesting has a limit "
                              "of 1 level");
    if (!closing)
        return refuse(parser, "a ( is never closed");

    *closing = '\0';
    int r = terms_parse(opening + 1, OF_DEVICE, NULL, parser->error, ret_selector);
    *closing = ')';
    *cursor = closing + 1;
    add_needs(parser, ret_selector->needs, ret_selector->unannounced);
    TERMS_FOREACH (term, ret_selector)
        if (asks_for_unusable(term))
            return refuse(
                parser,
                "has() and count() see only usable devices, so %.64s can never match there. "
                "Ask for the number that you expect, as in count(gpu)=8",
                term->text);
    return r;
}

/* What other tools call things that have another name here. */
static const struct {
    const char *words, *in_condition, *in_selector;
} synonyms[] = {
    { "vram vmem gpu_ram gpu_vram gpu_memory hbm", "gpu_mem for a GPU's memory",
      "mem for its size, or free for what is left" },
    { "memory dram", "ram, or gpu_mem for a GPU's memory",
      "mem for its size, or free for what is left" },
    { "cpu cpus threads", "cores, or n_logical for threads" },
    { "temp temperature", "thermal, as in thermal<hot", "temp_mc, in thousandths of a degree" },
    { "load util usage utilization", "busy, as in has(busy<10)", "busy, in percent" },
    { "sm cc compute_cap compute_capability", "gpu_capability", "capability" },
};

static int refuse_unknown(struct term_parser *parser, const char *what, const char *name,
                          const struct strv *known)
{
    const char *guess = STRV_SUGGEST(known, name);

    FOREACH (synonym, synonyms) {
        const char *ours =
            parser->kind == OF_MACHINE ? synonym->in_condition : synonym->in_selector;

        if (ours && text_has_word(synonym->words, text_lower(TEXT("%s", name))))
            return refuse(parser, "unknown %s \"%.64s\"; use %s", what, name, ours);
    }
    return refuse(parser, "unknown %s \"%.64s\"%s", what, name,
                  *guess ? guess : "; see hwprobe-conditions(7)");
}

static int refuse_key(struct term_parser *parser, const char *name, const char *text)
{
    cleanup(strv_clear) struct strv names = { 0 };
    struct field other;

    if (parser->kind == OF_MACHINE && field_find(OF_DEVICE, name, &other) == 0)
        return refuse(
            parser, "%s is about one device, so it goes inside has() or count(), as in has(%.64s)",
            name, text);
    if (parser->kind == OF_DEVICE && field_find(OF_MACHINE, name, &other) == 0)
        return other.device_field
                   ? refuse(parser, "in a selector, %s is called %s", name, other.device_field)
                   : refuse(parser, "%s is about the machine, so it cannot be in a selector", name);
    return field_add_names(&names, parser->kind) ?: refuse_unknown(parser, "key", name, &names);
}

static int refuse_word(struct term_parser *parser, const char *word, const struct strv *known)
{
    struct field field;

    if (field_find(parser->kind, word, &field) != -ENOENT)
        return refuse(parser,
                      "%s needs a comparison. The shell takes a bare > or < as a redirection, so "
                      "quote the term: '%s>=...'",
                      word, word);
    if (text_has_word("has count", word))
        return refuse(parser, "%s needs a selector in brackets, with no space: %s(cuda)", word,
                      word);
    return refuse_unknown(parser, parser->kind == OF_MACHINE ? "tag" : "API, vendor, kind or state",
                          word, known);
}

static int check_tag(struct term_parser *parser, const char *word)
{
    if (parser->known && !strv_contains(parser->known, word))
        return refuse_word(parser, word, parser->known);
    return 0;
}

static int check_device_word(struct term_parser *parser, struct choice *choice)
{
    cleanup(strv_clear) struct strv known = { 0 };
    struct field field;

    if (field_find(OF_DEVICE, choice->word, &field) == 0 && field.type == FIELD_BOOL) {
        choice->meaning = WORD_FLAG;
        add_needs(parser, field.needs, choice->word);
        return 0;
    }
    if (text_has_word("gpu healthy", choice->word)) {
        choice->meaning = streq(choice->word, "gpu") ? WORD_GPU : WORD_HEALTHY;
        return 0;
    }
    if (text_has_word(API_NAMES " " VENDOR_NAMES " " KIND_NAMES, choice->word))
        return 0;

    int r = strv_add_words(&known, "gpu healthy " API_NAMES " " VENDOR_NAMES " " KIND_NAMES);
    for (const struct key *key = accelerator_keys; key->name; key++)
        if (key->type == KEY_BOOL)
            keep_error(&r, strv_add(&known, key->name));
    return r ?: refuse_word(parser, choice->word, &known);
}

/* Moves *cursor past the next comma, or to NULL. */
static int parse_choice(struct term_parser *parser, char **cursor, struct choice *choice)
{
    choice->negated = **cursor == '!';
    *cursor += choice->negated;
    if (startswith(*cursor, "has(")) {
        int r = parse_selector(parser, cursor, &choice->selector);
        const char *rest = strsep(cursor, ",");

        if (r == 0 && *rest)
            return refuse(parser, "\"%.64s\" follows has(); only count() can be compared", rest);
        return r;
    }
    if (startswith(*cursor, "count("))
        return refuse(parser, "count() is a term of its own, as in count(cuda)>=2");

    choice->word = strsep(cursor, ",");
    if (!*choice->word)
        return refuse(parser, "a tag is missing beside a comma or after !");
    if (strpbrk(choice->word, "=<>~"))
        return refuse(
            parser,
            "the comparison %.64s must be a term of its own: put a space before it, not a comma",
            choice->word);
    return parser->kind == OF_MACHINE ? check_tag(parser, choice->word)
                                      : check_device_word(parser, choice);
}

static int parse_choices(struct term_parser *parser, struct term *term)
{
    int r = 0;

    for (char *cursor = term->pieces; cursor && r == 0;) {
        struct choice *choice = add_choice(term);

        r = choice ? parse_choice(parser, &cursor, choice) : -ENOMEM;
    }
    return r;
}

static int check_sign(struct term_parser *parser, const struct term *term, const char *values)
{
    bool ordered = strpbrk(term->sign, "<>");

    if (!text_has_word("= == != < <= > >= ~ !~", term->sign))
        return refuse(parser, "unknown operator \"%s\"; use = != < <= > >= ~ !~", term->sign);
    if (ordered && strchr(values, ','))
        return refuse(parser, "%s takes one value, not \"%s\"", term->sign, values);
    if (ordered && term->field.type >= FIELD_TEXT)
        return refuse(parser, "%s has no order; use = or !=", term->name);
    if (strchr(term->sign, '~') && term->field.type != FIELD_TEXT &&
        !(term->field.type == FIELD_VERSION && endswith(term->field.key, "_version")))
        return refuse(parser, "%s is not text, so ~ cannot look in it; use =", term->name);
    return 0;
}

/* Cuts the name off at `sign`, and returns the values. */
static char *take_sign(struct term_parser *parser, struct term *term, char *sign)
{
    /* In a condition, a value may begin with ~. */
    bool stops_at_tilde = parser->kind == OF_MACHINE && sign[*sign == '!'] == '=';
    size_t length = strspn(sign, stops_at_tilde ? "=!<>" : OPERATOR_SIGNS);

    TEXT_FORMAT(term->sign, "%.*s", (int)length, sign);
    term->name = term->pieces;
    *sign = '\0';
    return sign + length;
}

static int parse_values(struct term_parser *parser, struct term *term, char *values)
{
    int r = check_sign(parser, term, values);

    while (values && r == 0) {
        struct choice *choice = add_choice(term);

        r = choice ? term_value_parse(term, strsep(&values, ","), parser->error, &choice->wanted)
                   : -ENOMEM;
    }
    return r;
}

static int parse_count(struct term_parser *parser, struct term *term)
{
    char *sign = term->pieces;

    int r = parse_selector(parser, &sign, &term->counted);
    if (r < 0)
        return r;
    if (!*sign || !strchr(OPERATOR_SIGNS, *sign))
        return refuse(parser, "count() needs a comparison, as in count(cuda)>=2");
    term->field = (struct field){ "count", "count", FIELD_NUMBER };
    return parse_values(parser, term, take_sign(parser, term, sign));
}

static int parse_comparison(struct term_parser *parser, struct term *term)
{
    char *sign = strpbrk(term->pieces, OPERATOR_SIGNS);

    if (sign == term->pieces)
        return refuse(parser, "\"%.64s\" has no key before its operator; write it as in ram>=8G",
                      term->text);

    char *values = take_sign(parser, term, sign);
    int r = field_find(parser->kind, term->name, &term->field);
    if (r == -EISDIR)
        return refuse(
            parser, "%s is a list, and cannot be compared; see hwprobe-conditions(7) for what can",
            term->name);
    if (r < 0 && strchr(term->name, ','))
        return refuse(parser, "separate terms with a space, not with a comma as in %.64s",
                      term->text);
    if (r < 0)
        return refuse_key(parser, term->name, term->text);
    add_needs(parser, term->field.needs, term->name);
    return parse_values(parser, term, values);
}

static int add_term(struct term_parser *parser, const char *text, struct terms *terms)
{
    if (array_grow(&terms->items, terms->count, sizeof *terms->items) < 0)
        return -ENOMEM;

    struct term *term = &terms->items[terms->count++];
    *term = (struct term){ .text = strdup(text), .pieces = strdup(text) };
    if (!term->text || !term->pieces)
        return -ENOMEM;
    if (startswith(text, "count("))
        return parse_count(parser, term);

    const char *first = strpbrk(text, "(=<>~");
    return first && *first != '(' ? parse_comparison(parser, term) : parse_choices(parser, term);
}

int terms_parse(const char *text, enum subject_kind kind, const struct strv *known,
                struct error *error, struct terms *ret_terms)
{
    cleanup(strv_clear) struct strv texts = { 0 };
    struct term_parser parser = { kind, known, error };
    struct terms terms = { 0 };

    int r = term_split(text, error, &texts);
    if (r == 0 && !texts.count)
        r = kind == OF_MACHINE
                ? refuse(&parser, "the condition is empty; try \"gpu\" or \"ram>=8G\"")
                : refuse(&parser, "the selector is empty; try \"gpu\" or \"mem>=8G\"");
    for (size_t i = 0; r == 0 && i < texts.count; i++)
        r = add_term(&parser, texts.items[i], &terms);
    if (r < 0) {
        terms_clear(&terms);
        return r == -ENOMEM ? error_set(error, r, "%s", strerror(-r)) : r;
    }
    terms.needs = parser.needs;
    terms.unannounced = parser.unannounced;
    *ret_terms = terms;
    return 0;
}

// NOLINTEND(misc-no-recursion)
