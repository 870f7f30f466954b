#include "probe/probe.h"

#include "device/scan.h"
#include "drivers/wsl/windows.h"
#include "host/caches.h"
#include "host/cpu.h"
#include "host/host.h"
#include "host/supply.h"
#include "model/classify.h"
#include "model/profile.h"
#include "probe/accel/state.h"

static int load_snapshot_answers(struct probe *probe)
{
    cleanup(doc_freep) json_object *state = json_object_get(doc_get(probe->answers, STATE_TOPIC));
    cleanup(freep) char *text = NULL;
    struct error unused;

    doc_replace(&probe->answers, NULL);
    if (root_read_text(probe->root, SNAPSHOT_ANSWERS, &text) == 0)
        doc_parse(text, &unused, &probe->answers);
    if (!json_object_is_type(probe->answers, json_type_object))
        doc_replace(&probe->answers, json_object_new_object());
    /* A snapshot's own is only where a daemon that serves it starts from. */
    return state ? doc_set(probe->answers, STATE_TOPIC, steal(state)) : 0;
}

static bool is_blank(json_object *facts, const char *key)
{
    return !doc_int(facts, key) && !doc_length(doc_get(facts, key));
}

/* No machine loses all its memory or all its CPU's features. That is a read that failed. */
static int keep_last_facts(struct probe *probe, json_object *facts)
{
    static const struct {
        const char *sign, *keys;
    } sources[] = {
        { "cpu_flags", "arch board cpu_model cpu_flags cpu_flags_common n_logical n_physical "
                       "n_packages clusters" },
        { "ram_total_bytes", "ram_total_bytes ram_available_bytes" },
    };
    int r = 0;

    FOREACH (source, sources) {
        char *cursor = TEXT("%s", source->keys);

        if (!is_blank(facts, source->sign) || is_blank(probe->previous, source->sign))
            continue;
        for (const char *key; (key = text_next_word(&cursor));)
            keep_error(&r, doc_set(facts, key, doc_copy(doc_get(probe->previous, key))));
        probe_look_again(probe, probe->config->poll_usec);
    }
    if (root_is_live(probe->root) &&
        (is_blank(facts, "ram_total_bytes") ||
         (is_blank(facts, "cpu_flags") && doc_is(facts, "cpu_model", ""))))
        probe_look_again(probe, probe->config->poll_usec);
    return r;
}

static int finish(struct probe *probe, json_object *facts, int r, struct error *error,
                  json_object **ret_profile)
{
    strv_clear(&probe->tried_names);
    if (r == 0 && !root_is_live(probe->root))
        r = load_snapshot_answers(probe);

    /* A scan keeps only the answers that it has used, and Windows is asked after it. */
    cleanup(doc_freep) json_object *windows = json_object_get(doc_get(probe->answers, "windows"));
    if (r == 0)
        r = scan_accelerators(probe, facts);
    if (r == 0 && windows)
        r = doc_set(probe->answers, "windows", steal(windows));
    if (r == 0 && !probe->skip_windows)
        r = windows_add_devices(probe, facts);
    if (r == 0)
        r = classify_accelerators(facts);
    if (r == -EAGAIN)
        error_format(error, "a device vanished while it was being read");

    r = root_take_refusal(probe->root, error) ?: r;
    return r < 0 ? r : profile_complete(facts, error, ret_profile);
}

int probe_machine(struct probe *probe, struct error *error, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *facts = json_object_new_object();
    struct cpuset online = { 0 };

    probe->look_again_usec = 0;

    int r = probe_cpu(probe->root, facts, &online);
    r = r ?: probe_memory(probe->root, facts);
    r = r ?: keep_last_facts(probe, facts);
    r = r ?: probe_caches(probe->root, facts);
    r = r ?: probe_host(probe->root, facts);
    r = r ?: probe_numa(probe->root, &online, facts);
    r = r ?: probe_supply(probe->root, facts);
    return finish(probe, facts, r, error, ret_profile);
}

int probe_accelerators(struct probe *probe, struct error *error, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *facts = doc_copy(probe->previous);

    probe->look_again_usec = 0;

    /* A balloon driver moves MemTotal without a uevent, and shared GPU memory follows it. */
    int r = probe_memory(probe->root, facts) ?: keep_last_facts(probe, facts);
    return finish(probe, facts, r, error, ret_profile);
}

int probe_power_supply(struct probe *probe, struct error *error, json_object **ret_profile)
{
    cleanup(doc_freep) json_object *facts = doc_copy(probe->previous);

    int r = probe_supply(probe->root, facts);
    r = root_take_refusal(probe->root, error) ?: r;
    return r ?: profile_complete(facts, error, ret_profile);
}
