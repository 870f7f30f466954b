#include "model/selector.h"

#include "model/classify.h"
#include "model/instances.h"
#include "model/term_parse.h"
#include "util/text.h"

/* A device of another sort is further off than one of the right sort with any shortfalls. */
enum { DISTANCE_OF_A_WORD = 2 * LIMIT_CONDITION };

/* How far a device is from matching. With no `term`, it matches. */
struct miss {
    double distance;
    const struct term *term; /* the first that fails */
    struct subject subject;
};

int selector_parse(const char *text, struct error *error, struct terms *ret_selector)
{
    return terms_parse(text, OF_DEVICE, NULL, error, ret_selector);
}

static bool is_so(const struct subject *subject, const struct choice *choice)
{
    json_object *device = subject->device;

    switch (choice->meaning) {
    case WORD_GPU:
        return accelerator_is_gpu(device);
    case WORD_HEALTHY:
        return doc_is(device, "health", "ok");
    case WORD_FLAG:
        return doc_bool(device, choice->word) || doc_bool(subject->reading, choice->word);
    default:
        return accelerator_has_api(device, choice->word) ||
               accelerator_is_from(device, choice->word) ||
               accelerator_is_kind(device, choice->word);
    }
}

/* Whether the term asks for an API that the device would have, but for its `reason`. */
static bool is_kept_from(const struct term *term, json_object *device)
{
    static const char *const makers[][2] = {
        { "cuda", "nvidia" },
        { "rocm", "amd" },
        { "cann", "huawei" },
    };

    CHOICE_FOREACH (choice, term) {
        if (choice->negated || !choice->word || !doc_get(device, "reason"))
            continue;
        if (streq(choice->word, accelerator_is_gpu(device) ? "drm" : "accel"))
            return true;
        FOREACH (maker, makers)
            if (streq(choice->word, (*maker)[0]) && accelerator_is_from(device, (*maker)[1]))
                return true;
    }
    return false;
}

/* An instance also answers to its card's id and UUID, unless the term names an instance. */
static struct value read_for(const struct term *term, const struct subject *subject)
{
    struct value value = term_read(term, subject);

    if (!part_is_instance(subject->device) || !term->field.key)
        return value;
    if (streq(term->field.key, "id") && !strchr(term->text, '/'))
        value.text = part_card_id(subject->device);
    if (streq(term->field.key, "uuid") &&
        (term_distance(term, &value) > 0) == !strchr(term->sign, '!'))
        value.text = doc_string(subject->device, "card_uuid");
    return value;
}

static double distance_of(const struct term *term, const struct subject *subject)
{
    if (term->name) {
        struct value actual = read_for(term, subject);

        return term_distance(term, &actual);
    }
    CHOICE_FOREACH (choice, term)
        if (is_so(subject, choice) != choice->negated)
            return 0;
    return DISTANCE_OF_A_WORD / (is_kept_from(term, subject->device) ? 4.0 : 1.0);
}

static struct miss measure_part(const struct terms *selector, json_object *device,
                                json_object *reading)
{
    struct miss miss = { .subject = { .device = device, .reading = reading } };

    TERMS_FOREACH (term, selector) {
        double distance = distance_of(term, &miss.subject);

        miss.distance += distance;
        if (distance > 0 && !miss.term)
            miss.term = term;
    }
    return miss;
}

/* A divided card is as near as the nearest of its instances. */
static struct miss measure(const struct terms *selector, json_object *device, json_object *reading)
{
    if (!accelerator_instances(device))
        return measure_part(selector, device, reading);

    cleanup(doc_freep) json_object *parts = accelerator_divide(device);
    struct miss best = { DISTANCE_OF_A_WORD, selector->items };

    DOC_FOREACH (part, parts) {
        cleanup(doc_freep) json_object *own = part_reading(part, device, reading);
        struct miss miss = measure_part(selector, part, own);

        if (!doc_get(part, "hidden_by") && (!part_index || miss.distance < best.distance))
            best = miss;
    }
    best.subject = (struct subject){ .device = device, .reading = reading };
    return best;
}

int64_t selector_least(const struct terms *selector, const char *key)
{
    int64_t least = -1;

    TERMS_FOREACH (term, selector)
        if (term->name && streq(term->field.key, key))
            least = MAX(least,
                        term->sign[0] == '>' ? term->choices->wanted.parts[0] + !term->sign[1] : 0);
    return least;
}

bool selector_matches(const struct terms *selector, json_object *device, json_object *reading)
{
    return !measure(selector, device, reading).term;
}

int selector_check_readings(const struct terms *terms, json_object *readings, struct error *error)
{
    if (!readings && (terms->needs & NEEDS_READINGS))
        return error_set(error, -EINVAL,
                         "terms such as free and busy need readings, which are not taken here");
    return 0;
}

static void say_miss(const struct miss *miss, struct error *why)
{
    json_object *device = miss->subject.device;

    if (miss->term && miss->term->name) {
        struct value actual = term_read(miss->term, &miss->subject);

        term_say_actual(miss->term, &actual, why);
        error_format(why, "the closest match fails %.200s: %s", miss->term->text, why->message);
    } else if (miss->term) {
        error_format(why, "the closest match fails %.200s,", miss->term->text);
    } else {
        error_format(why, "the closest match is not usable: %.64s",
                     doc_get(device, "reason_code") ? doc_string(device, "reason_code")
                                                    : "unknown");
    }
    term_say_device(device, why);
    if (miss->term && is_kept_from(miss->term, device))
        error_format(why, "%s. %s", why->message, doc_string(device, "reason"));
}

/* An object with each reading under its id, since a search for each device would be quadratic. */
static json_object *new_index(json_object *readings)
{
    cleanup(doc_freep) json_object *index = json_object_new_object();

    DOC_FOREACH (reading, readings)
        if (doc_set(index, record_id(reading), json_object_get(reading)) < 0)
            return NULL;
    return steal(index);
}

static int search(const struct terms *selector, json_object *devices, json_object *readings,
                  bool only_usable, struct error *why, json_object *matches)
{
    bool reads = selector->needs & NEEDS_READINGS;
    cleanup(doc_freep) json_object *index = reads ? new_index(readings) : NULL;
    struct miss nearest = { 0 };
    int count = 0;

    int r = reads && !index ? -ENOMEM : selector_check_readings(selector, readings, why);
    if (r < 0)
        return r;
    DOC_FOREACH (device, devices) {
        json_object *reading = reads ? doc_get(index, record_id(device)) : NULL;
        struct miss miss = measure(selector, device, reading);

        if (only_usable && !accelerator_is_usable(device))
            miss.distance += DISTANCE_OF_A_WORD / 2.0;
        if (miss.distance > 0) {
            if (!nearest.subject.device || miss.distance < nearest.distance)
                nearest = miss;
        } else if (matches && doc_append(matches, json_object_get(device)) < 0) {
            return -ENOMEM;
        } else {
            count++;
        }
    }
    if (nearest.subject.device)
        say_miss(&nearest, why);
    else
        error_format(why, "%s", count ? "" : "there are no accelerators");
    return count;
}

int selector_select(const struct terms *selector, json_object *devices, json_object *readings,
                    struct error *why, json_object **ret_matches)
{
    cleanup(doc_freep) json_object *matches = json_object_new_array();

    int r = matches ? search(selector, devices, readings, false, why, matches) : -ENOMEM;
    if (r >= 0)
        *ret_matches = steal(matches);
    return r;
}

int selector_count_usable(const struct terms *selector, json_object *devices, json_object *readings,
                          struct error *why)
{
    return search(selector, devices, readings, true, why, NULL);
}
