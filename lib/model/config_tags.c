#include "model/config_tags.h"

#include <stdio.h>

#include "model/condition.h"
#include "model/term_parse.h"

enum { MOST_TAGS = 1024 };

static size_t place_of(const struct strv *tags, const char *name)
{
    const char *start = TEXT("%s=", name);
    size_t place = 0;

    while (place < tags->count && !startswith(tags->items[place], start))
        place++;
    return place;
}

/* A condition may use the built-in tags and those before `place`, which rules out loops. */
static int check_condition(const struct strv *tags, size_t place, const char *condition,
                           struct error *error)
{
    cleanup(strv_clear) struct strv known = { 0 };
    cleanup(terms_clear) struct terms terms = { 0 };

    int r = tags_known(NULL, &known);
    for (size_t i = 0; i < place; i++)
        keep_error(&r, strv_add(&known, TAG_DEFINED_BY(tags->items[i])));
    if (r < 0 || (r = terms_parse(condition, OF_MACHINE, &known, error, &terms)) < 0)
        return r;
    if (terms.needs & NEEDS_UNANNOUNCED)
        return error_set(
            error, -EINVAL,
            "%s changes without notice, so hwprobed cannot keep a tag or Expect up to date with "
            "it; %sask with hwprobectl check or wait",
            terms.unannounced,
            endswith(terms.unannounced, "temp_mc") ? "use thermal, as in thermal<hot, or " : "");
    return 0;
}

int config_tags_define(struct strv *tags, const char *name, const char *condition,
                       struct error *error)
{
    cleanup(freep) char *definition = NULL;
    size_t place = place_of(tags, name);

    if (!tag_is_valid(name))
        return error_set(error, -EINVAL,
                         "a tag's name needs 1 to 63 characters from a-z, 0-9 and _");
    if (place == MOST_TAGS)
        return error_set(error, -E2BIG, "past the limit of %d tags in [Tags]", MOST_TAGS);

    int r = check_condition(tags, place, condition, error);
    if (r < 0)
        return r;
    if (asprintf(&definition, "%s=%s", name, condition) < 0 ||
        (place == tags->count && strv_add(tags, "") < 0))
        return -ENOMEM;
    free(tags->items[place]);
    tags->items[place] = steal(definition);
    return 0;
}

int config_tags_delay(const struct strv *tags, struct tag_delays *delays, const char *name,
                      struct error *error, struct tag_delay **ret_delay)
{
    struct tag_delay *delay = tag_delays_find(delays, name);

    if (place_of(tags, name) == tags->count)
        return error_set(
            error, -EINVAL,
            "[Tags] does not define \"%.64s\" above this line; define the tag before its delay",
            name);
    if (!delay) {
        if (array_grow(&delays->items, delays->count, sizeof *delay) < 0)
            return -ENOMEM;
        delay = &delays->items[delays->count++];
        *delay = (struct tag_delay){ 0 };
        TEXT_COPY(delay->name, name);
    }
    *ret_delay = delay;
    return 0;
}

int config_tags_check_expectation(const struct strv *tags, const char *condition,
                                  struct error *error)
{
    int r = check_condition(tags, tags->count, condition, error);

    /* Once unmet, it would keep itself unmet. */
    if (r == 0 && (condition_needs(condition, tags) & NEEDS_HEALTH))
        return error_set(error, -EINVAL,
                         "the machine's health follows from Expect, so it cannot be expected; a "
                         "device's can, as in count(gpu healthy)>=8");
    return r;
}
