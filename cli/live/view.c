#include "cli/live/view.h"

#include "cli/live/words.h"
#include "model/selector.h"

void view_clear(struct view *view)
{
    json_object_put(view->profile);
    json_object_put(view->readings);
    free(view->histories);
}

int view_load_profile(struct view *view)
{
    json_object *profile = NULL;

    hwprobe_set_wake(view->cli->context, false);

    int r = cli_get_caller_profile(view->cli, &profile);
    if (r == 0)
        doc_replace(&view->profile, profile);
    return r;
}

bool view_says_none(const struct view *view)
{
    if (doc_length(view->readings))
        return false;
    if (doc_length(profile_devices(view->profile)))
        cli_say("no accelerator matches \"%s\"; see: hwprobectl accelerators", view->cli->terms);
    else
        cli_say("no accelerators were found");
    return true;
}

json_object *view_device(const struct view *view, json_object *reading)
{
    return records_match(profile_devices(view->profile), reading);
}

static void push(int16_t *series, bool known, int64_t percent)
{
    memmove(series, series + 1, (HISTORY_LENGTH - 1) * sizeof *series);
    series[HISTORY_LENGTH - 1] = (int16_t)(known ? MIN(MAX(percent, 0), 100) : UNKNOWN_PERCENT);
}

static void push_power(struct history *history, json_object *reading)
{
    int64_t power = doc_int(reading, "power_mw"), scale = doc_int(reading, "power_limit_mw");

    if (!scale)
        for (scale = MAX(history->power_scale_mw, 10000); scale < power;)
            scale *= 2;
    for (size_t i = 0; scale != history->power_scale_mw && i < HISTORY_LENGTH; i++)
        if (history->power[i] != UNKNOWN_PERCENT)
            history->power[i] =
                (int16_t)MIN(history->power[i] * history->power_scale_mw / scale, 100);
    history->power_scale_mw = scale;
    push(history->power, doc_get(reading, "power_mw"), power * 100 / scale);
}

static void extend(const struct view *view, json_object *reading, struct history *history)
{
    int64_t size = memory_size(reading, view_device(view, reading));

    TEXT_COPY(history->id, record_id(reading));
    for (size_t i = 0; i < HISTORY_LENGTH; i++)
        history->load[i] = history->memory[i] = history->power[i] = UNKNOWN_PERCENT;
    for (size_t i = 0; i < doc_length(view->readings); i++)
        if (streq(view->histories[i].id, history->id))
            *history = view->histories[i];
    push_power(history, reading);
    push(history->load, doc_get(reading, "busy_percent"), doc_int(reading, "busy_percent"));
    push(history->memory, size && doc_get(reading, "mem_used_bytes"),
         doc_int(reading, "mem_used_bytes") * 100 / MAX(size, 1));
}

/* The selector judges the very sample that is shown. */
static int take_matches(struct view *view, const struct terms *selector, json_object *readings)
{
    cleanup(doc_freep) json_object *matches = json_object_new_array();
    cleanup(freep) struct history *histories = calloc(doc_length(readings) + 1, sizeof *histories);
    int r = histories && matches ? 0 : -ENOMEM;

    DOC_FOREACH (reading, readings) {
        if (r < 0 || (selector && !selector_matches(selector, view_device(view, reading), reading)))
            continue;
        extend(view, reading, &histories[doc_length(matches)]);
        r = doc_append(matches, json_object_get(reading));
    }
    if (r < 0)
        return r;
    doc_replace(&view->readings, steal(matches));
    free(view->histories);
    view->histories = steal(histories);
    return 0;
}

int view_sample(struct view *view)
{
    cleanup(record_freep) hwprobe_record *record = NULL;
    cleanup(terms_clear) struct terms selector = { 0 };
    struct cli *cli = view->cli;
    bool selects = cli->arguments.count;

    int r = selects ? selector_parse(cli->terms, &cli->error, &selector) : 0;
    if (r >= 0)
        r = hwprobe_read(cli->context, doc_record(view->profile), HWPROBE_READ_PROCESSES, &record);
    return r
               ?: take_matches(view, selects ? &selector : NULL,
                               doc_get(record_doc(record), "readings"));
}

int view_sample_once(struct view *view)
{
    struct cli *cli = view->cli;

    /* Only a selector can ask about health, whose counters are most of a scan. */
    int r = (cli->arguments.count ? 0 : hwprobe_need_only(cli->context, "gpus readings"))
                ?: view_load_profile(view);
    if (r < 0)
        return cli_error(cli, r);

    r = view_sample(view);
    cli_say_warnings(cli);
    return r == -EINVAL ? cli_misuse(cli, "%s", cli_reason(cli, r))
           : r < 0      ? cli_error(cli, r)
                        : EXIT_SUCCESS;
}
