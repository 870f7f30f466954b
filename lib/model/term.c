#include "model/term.h"

#include <inttypes.h>

#include "model/config_devices.h"
#include "model/thermal.h"
#include "util/number.h"
#include "util/text.h"

// NOLINTNEXTLINE(misc-no-recursion): selectors do not nest
void terms_clear(struct terms *terms)
{
    TERMS_FOREACH (term, terms) {
        for (size_t i = 0; i < term->count; i++)
            terms_clear(&term->choices[i].selector);
        terms_clear(&term->counted);
        free(term->choices);
        free(term->pieces);
        free(term->text);
    }
    free(terms->items);
    *terms = (struct terms){ 0 };
}

struct value term_read(const struct term *term, const struct subject *subject)
{
    return term->field.read(&term->field, subject);
}

static int compare(const struct term *term, const struct value *actual, const struct value *wanted)
{
    if (term->field.type == FIELD_HEAT) {
        /* An unknown heat counts as nominal, unless it is asked for by name. */
        bool by_name = wanted->parts[0] == THERMAL_UNKNOWN && !strpbrk(term->sign, "<>");
        int64_t least = by_name ? THERMAL_UNKNOWN : THERMAL_NOMINAL;

        return (int)(MAX(actual->parts[0], least) - MAX(wanted->parts[0], least));
    }
    for (size_t i = 0; i < VERSION_PARTS; i++)
        if (actual->parts[i] != wanted->parts[i])
            return actual->parts[i] < wanted->parts[i] ? -1 : 1;
    return 0;
}

/* Leaving aside a ! in the sign. */
static bool matches(const struct term *term, const struct value *actual, const struct value *wanted)
{
    if (term->field.type == FIELD_MEMBER)
        return doc_has(actual->list, wanted->text);
    if (strchr(term->sign, '~'))
        return strcasestr(actual->text, wanted->text);
    if (wanted->text && text_has_word("id bus_id pci_id uuid", term->field.key))
        return device_name_is(wanted->text, actual->text);
    if (wanted->text)
        return streq(actual->text, wanted->text);

    int order = compare(term, actual, wanted);
    return strchr(term->sign, order < 0 ? '<' : order > 0 ? '>' : '=');
}

static double magnitude(const struct value *value)
{
    return (double)value->parts[0] + (double)value->parts[1] / 1000;
}

double term_distance(const struct term *term, const struct value *actual)
{
    bool matched = false;

    if (!actual->known)
        return 2;
    CHOICE_FOREACH (choice, term)
        matched = matched || matches(term, actual, &choice->wanted);
    if (matched != (term->sign[0] == '!'))
        return 0;

    double gap = magnitude(actual) - magnitude(&term->choices->wanted);
    double whole = MAX(magnitude(actual), magnitude(&term->choices->wanted));
    return whole > 0 ? 1 + MIN(MAX(gap, -gap) / (whole + 1), 1.0) : 1;
}

void term_say_actual(const struct term *term, const struct value *actual, struct error *why)
{
    enum field_type type = term->field.type;
    char text[TEXT_SIZE] = "";

    if (!actual->known || (actual->text && *actual->text))
        TEXT_COPY(text, actual->known ? actual->text : "");
    else if (type == FIELD_NUMBER)
        TEXT_FORMAT(text, "%" PRId64, actual->parts[0]);
    else if (type == FIELD_SIZE)
        format_size(text, sizeof text, actual->parts[0]);
    else if (type == FIELD_VERSION)
        TEXT_FORMAT(text, "%" PRId64 ".%" PRId64, actual->parts[0], actual->parts[1]);
    else if (type == FIELD_BOOL)
        TEXT_COPY(text, actual->parts[0] ? "true" : "false");
    DOC_FOREACH (item, actual->list)
        text_append(text, sizeof text, ",", json_object_get_string(item));
    error_format(why, "%s is %s", term->name, *text ? text : "unknown");
}

void term_say_device(json_object *device, struct error *why)
{
    const char *name = doc_string(device, "name");

    if (device)
        error_format(why, "%s on %.100s%s", why->message, record_id(device),
                     *name ? TEXT(" (%.100s)", name) : "");
}
