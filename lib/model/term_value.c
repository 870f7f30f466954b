#include "model/term_value.h"

#include "model/classify.h"
#include "model/config_devices.h"
#include "model/thermal.h"
#include "util/number.h"
#include "util/pci_address.h"
#include "util/text.h"

static int check_closed_set(const struct term *term, const char *text, struct error *error)
{
    cleanup(strv_clear) struct strv names = { 0 };
    const char *set = field_closed_set(&term->field);

    if (!set || text_has_word(set, text) ||
        (streq(term->field.key, "accelerator") && classify_is_accelerator_name(text)))
        return 0;
    if (strv_add_words(&names, set) < 0)
        return -ENOMEM;

    const char *suggestion = STRV_SUGGEST(&names, text);
    return error_set(error, -EINVAL, "unknown %s \"%.64s\"%s", term->name, text,
                     *suggestion ? suggestion : TEXT("; there are: %s", set));
}

static int take_size(const char *name, const char *text, struct error *error, int64_t *ret_bytes)
{
    int r = parse_size(text, ret_bytes);

    if (r == -EDOM)
        return error_set(error, -EINVAL, "unknown unit \"%.64s\"; use K M G T or Ki Mi Gi Ti",
                         text + strspn(text, "0123456789."));
    if (r < 0)
        return error_set(error, -EINVAL, "%s needs a size such as 8G, not \"%s\"", name, text);
    /* Nobody means that few bytes, and the term would hold on every machine. */
    if (!endswith(name, "_bytes") && !text[strspn(text, "0123456789.")] &&
        (*ret_bytes > 1 || strpbrk(strchrnul(text, '.'), "123456789")) && *ret_bytes < 1000)
        return error_set(error, -EINVAL, "%s is in bytes without a unit; did you mean %sG?", name,
                         text);
    return 0;
}

static int take_version(const struct term *term, const char *text, struct error *error,
                        struct value *value)
{
    const char *rest = version_parse(text, value->parts);
    bool is_capability = endswith(term->field.key, "capability");

    /* Such as a kernel's 6.8.0-45-generic, which can only be the same or not. */
    if (rest && *rest && *rest != '.' && !is_capability && !strpbrk(term->sign, "<>"))
        value->text = text;
    else if (!rest || *rest)
        return error_set(error, -EINVAL, "%s needs a version such as 8.0, not \"%s\"", term->name,
                         text);
    /* As in sm_80. It would fail, or hold, on every device. */
    if (is_capability && value->parts[0] >= 30 && value->parts[0] < 200 && !strchr(text, '.'))
        return error_set(error, -EINVAL, "%s is MAJOR.MINOR; did you mean %d.%d?", term->name,
                         (int)value->parts[0] / 10, (int)value->parts[0] % 10);
    return 0;
}

static int take_number(const struct term *term, const char *text, struct error *error,
                       int64_t *ret_number)
{
    bool has_percent = endswith(term->field.key, "_percent") && endswith(text, "%");

    if (parse_int(has_percent ? TEXT("%.*s", (int)strlen(text) - 1, text) : text, ret_number) < 0)
        return error_set(error, -EINVAL, "%s needs a whole number, not \"%s\"", term->name, text);
    return 0;
}

int term_value_parse(const struct term *term, const char *text, struct error *error,
                     struct value *ret_value)
{
    bool truth;

    if (!*text)
        return error_set(error, -EINVAL, "%s lacks a value after %s", term->name, term->sign);
    if (strchr(term->sign, '~')) {
        ret_value->text = text;
        return 0;
    }
    if (streq(term->field.key, "bus_id") &&
        !bus_id_parse(config_device_spelling((char[TEXT_SIZE]){ 0 }, TEXT_SIZE, text) ?: "",
                      (char[32]){ 0 }))
        return error_set(error, -EINVAL, "bus_id needs an address such as 0000:c1:00.0, not \"%s\"",
                         text);

    switch (term->field.type) {
    case FIELD_NUMBER:
        return take_number(term, text, error, ret_value->parts);
    case FIELD_SIZE:
        return take_size(term->name, text, error, ret_value->parts);
    case FIELD_VERSION:
        return take_version(term, text, error, ret_value);
    case FIELD_BOOL:
        if (parse_bool(text, &truth) < 0)
            return error_set(error, -EINVAL, "%s is true or false, not \"%s\"", term->name, text);
        ret_value->parts[0] = truth;
        return 0;
    case FIELD_HEAT:
        ret_value->parts[0] = thermal_state_parse(text);
        return check_closed_set(term, text, error);
    default:
        ret_value->text = text;
        return check_closed_set(term, text, error);
    }
}
