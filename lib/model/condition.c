#include "model/condition.h"

#include "model/classify.h"
#include "model/condition_gpu.h"
#include "model/selector.h"
#include "model/tags_built_in.h"
#include "model/term_parse.h"

static int count_matches(const struct terms *selector, const struct condition_scope *scope,
                         struct error *why)
{
    return selector_count_usable(selector, profile_devices(scope->profile), scope->readings, why);
}

static int evaluate_choices(const struct term *term, const struct condition_scope *scope,
                            struct error *why)
{
    CHOICE_FOREACH (choice, term) {
        struct error nearest = { "" };
        int r = choice->word ? strv_contains(scope->tags, choice->word)
                             : count_matches(&choice->selector, scope, &nearest);

        if (r < 0 || (r > 0) != choice->negated)
            return r < 0 ? r : 1;
        if (!choice->negated && !why->message[0])
            *why = nearest;
    }
    return 0;
}

static int evaluate_count(const struct term *term, const struct condition_scope *scope,
                          struct error *why)
{
    int count = count_matches(&term->counted, scope, why);
    bool too_few = term->sign[0] == '>' || count < term->choices->wanted.parts[0];

    if (count < 0 || term_distance(term, &(struct value){ true, { count } }) == 0)
        return count < 0 ? count : 1;
    error_format(why, "the count is %d%s%s", count, too_few && why->message[0] ? ", and " : "",
                 too_few ? why->message : "");
    return 0;
}

static int evaluate_term(const struct term *term, const struct condition_scope *scope,
                         struct error *why)
{
    if (!term->name)
        return evaluate_choices(term, scope, why);
    if (term->counted.count)
        return evaluate_count(term, scope, why);

    struct value actual = term_read(term, &(struct subject){ scope->profile });
    if (term_distance(term, &actual) == 0)
        return 1;
    term_say_actual(term, &actual, why);
    return 0;
}

/* Gives the first term that fails, or NULL. */
static int evaluate(const struct terms *terms, const struct condition_scope *scope,
                    struct error *why, const struct term **ret_failed)
{
    const struct term *failed_gpu = NULL;
    struct error about_gpu = { "" };

    int r = selector_check_readings(terms, scope->readings, why)
                ?: condition_gpu_judge(terms, scope->profile, scope->tags, &about_gpu, &failed_gpu);
    if (r < 0)
        return r;
    TERMS_FOREACH (term, terms) {
        struct error own = { "" };
        const char *detail = term == failed_gpu ? about_gpu.message : own.message;

        r = term->field.device_field ? term != failed_gpu : evaluate_term(term, scope, &own);
        if (r > 0)
            continue;
        *ret_failed = term;
        return error_set(why, r, "%.400s does not hold%s%s", term->text, *detail ? ": " : "",
                         r < 0 ? strerror(-r) : detail);
    }
    *ret_failed = NULL;
    return 1;
}

/* Adds to `wanted` the tags whose absence makes the condition fail. */
static int evaluate_text(const char *text, const struct condition_scope *scope, struct error *why,
                         struct strv *wanted)
{
    cleanup(terms_clear) struct terms terms = { 0 };
    const struct term *failed = NULL;

    int r = terms_parse(text, OF_MACHINE, scope->known, why, &terms)
                ?: evaluate(&terms, scope, why, &failed);
    if (r != 0 || !failed)
        return r;
    CHOICE_FOREACH (choice, failed)
        if (choice->word && !choice->negated)
            keep_error(&r, strv_add(wanted, choice->word));
    return r;
}

int condition_evaluate(const char *text, const struct condition_scope *scope, struct error *why)
{
    cleanup(strv_clear) struct strv unused = { 0 };

    return evaluate_text(text, scope, why, &unused);
}

/*
 * Goes back through the definitions, and so from each wanted tag to the one that it wants in turn.
 * `tags` is wound back on the way, to what each definition saw.
 */
static int explain_own_tags(json_object *profile, struct strv *tags, struct strv *wanted,
                            struct error *why)
{
    cleanup(strv_clear) struct strv built_in = { 0 };
    json_object *definitions = doc_get(profile, "tag_definitions");
    const struct error first = *why;

    int r = doc_length(definitions) ? tags_add_built_in(&built_in, profile) : 0;
    for (size_t i = doc_length(definitions); r == 0 && wanted->count && i-- > 0;) {
        const char *definition = json_object_get_string(doc_at(definitions, i));
        const char *name = TAG_DEFINED_BY(definition), *condition = strchr(definition, '=');
        struct error cause = { "" };

        strv_remove(tags, name);
        if (strv_contains(&built_in, name) && strv_add(tags, name) < 0)
            return -ENOMEM;
        if (!condition || !strv_contains(wanted, name))
            continue;
        strv_clear(wanted);
        r = evaluate_text(condition + 1, &(struct condition_scope){ profile, tags }, &cause,
                          wanted);
        if (r > 0)
            error_format(why, "%s: %s comes once its condition has held for longer", first.message,
                         name);
        else
            error_format(why, "%s: in %s, %s", first.message, name, cause.message);
    }
    return r == -ENOMEM ? r : 0;
}

int condition_check_with_readings(const char *text, json_object *profile, json_object *readings,
                                  struct error *why)
{
    cleanup(strv_clear) struct strv tags = { 0 }, known = { 0 }, wanted = { 0 };
    struct condition_scope scope = { profile, &tags, &known, readings };

    int r = tags_known(profile, &known);
    r = r ?: doc_strings(doc_get(profile, "tags"), &tags);
    r = r ?: evaluate_text(text, &scope, why, &wanted);
    r = r ?: explain_own_tags(profile, &tags, &wanted, why);
    if (r == 0 && doc_get(profile, "npu_hint") && strstr(why->message, "npu"))
        error_format(why, "%s. %s", why->message, doc_string(profile, "npu_hint"));
    return r;
}

int condition_check(const char *text, json_object *profile, struct error *why)
{
    return condition_check_with_readings(text, profile, NULL, why);
}

/* Also adds the tags that it names. */
static unsigned own_needs(const char *text, struct strv *named)
{
    cleanup(terms_clear) struct terms terms = { 0 };
    struct error unused;

    int r = terms_parse(text, OF_MACHINE, NULL, &unused, &terms);
    TERMS_FOREACH (term, &terms)
        CHOICE_FOREACH (choice, term)
            if (choice->word && !strv_contains(named, choice->word))
                keep_error(&r, strv_add(named, choice->word));
    return r == -ENOMEM ? ~0U : terms.needs;
}

unsigned condition_needs(const char *text, const struct strv *definitions)
{
    cleanup(strv_clear) struct strv named = { 0 };
    unsigned needs = own_needs(text, &named);

    for (size_t i = definitions ? definitions->count : 0; i-- > 0;) {
        const char *definition = definitions->items[i], *condition = strchr(definition, '=');

        if (!condition || !strv_contains(&named, TAG_DEFINED_BY(definition)))
            continue;
        strv_remove(&named, TAG_DEFINED_BY(definition));
        needs |= own_needs(condition + 1, &named);
    }
    /* The names that are left are those of built-in tags. */
    return strv_contains(&named, "healthy") ? needs | NEEDS_HEALTH : needs;
}

json_object *condition_value(json_object *profile, const char *name)
{
    struct subject subject = { profile, classify_main_device(profile), .is_main = true };
    struct field field;

    if (doc_get(profile, name) || field_find(OF_MACHINE, name, &field) < 0)
        return json_object_get(doc_get(profile, name));
    if (field.type != FIELD_NUMBER && field.type != FIELD_SIZE)
        return json_object_get(doc_get(profile, field.key));

    struct value value = field.read(&field, &subject);
    return value.known || doc_get(profile, field.key) ? json_object_new_int64(value.parts[0])
                                                      : NULL;
}
