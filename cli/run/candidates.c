#include "cli/run/candidates.h"

#include "model/health.h"
#include "model/profile.h"
#include "model/selector.h"
#include "runtimes/environment.h"
#include "runtimes/visible_names.h"

void candidates_clear(struct candidates *candidates)
{
    json_object_put(candidates->profile);
    json_object_put(candidates->devices);
    json_object_put(candidates->readings);
    *candidates = (struct candidates){ 0 };
}

/* The variables count with --root too: the command is this process's child in any case. */
static int name_devices(struct cli *cli, json_object *mine, struct candidates *candidates)
{
    cleanup(root_freep) struct root *root = NULL;
    struct error unused;

    if (!(candidates->profile = doc_copy(mine)))
        return -ENOMEM;
    if (!profile_is_override(mine))
        root_open(cli_option(cli, "root"), &unused, &root);
    return visible_names_add(root, candidates->profile, !cli->machine);
}

/* False, with the cause in `why`, if a job could not compute on the device. */
static bool can_serve(json_object *device, json_object *on_machine, json_object *reading,
                      struct error *why)
{
    const char *main_api = accelerator_main_api(on_machine);
    const char *id = record_id(device);

    if (doc_get(device, "hidden_by"))
        error_format(why, "%s hides %s", doc_string(device, "hidden_by"), id);
    else if (!accelerator_is_usable(device) || (main_api && !accelerator_has_api(device, main_api)))
        error_format(why, "%s cannot be used. %s", id, doc_string(device, "reason"));
    else if (doc_is(device, "health", "failed"))
        error_format(why, "%s has failed; see: hwprobectl health", id);
    else if (doc_bool(reading, "lost"))
        error_format(why, "%s has stopped responding; see: hwprobectl health", id);
    else if (accelerator_is_occupied(device, reading))
        error_format(why, "%s is in exclusive mode, and has a process", id);
    else if (doc_get(device, "mig_instances") && !doc_int(device, "mig_instances"))
        error_format(why, "%s is in MIG mode, and has no instance", id);
    else
        return true;
    return false;
}

static int take_readings(struct cli *cli, json_object *machine, struct candidates *candidates)
{
    cleanup(record_freep) hwprobe_record *record = NULL;

    int r = hwprobe_read(cli->context, doc_record(machine), 0, &record);
    if (r == 0)
        candidates->readings = json_object_get(doc_get(record_doc(record), "readings"));
    return r;
}

static int select_devices(struct cli *cli, const struct terms *selector, json_object *machine,
                          struct candidates *candidates)
{
    json_object *all = profile_devices(candidates->profile);
    json_object *on_machine = profile_devices(machine);
    cleanup(doc_freep) json_object *matches = NULL;

    /* As the machine has them, so that a match which the caller cannot use is told as such. */
    int r = selector_select(selector, on_machine, candidates->readings, &candidates->why, &matches);
    if (r < 0)
        return error_set(&cli->error, r, "%s", error_text(&candidates->why, r));

    r = (candidates->devices = json_object_new_array()) ? 0 : -ENOMEM;
    DOC_FOREACH (match, matches) {
        json_object *device = records_match(all, match);
        json_object *reading = records_match(candidates->readings, match);

        if (!can_serve(device, match, reading, &candidates->why))
            continue;
        if (selector_matches(selector, device, reading))
            keep_error(&r, doc_append(candidates->devices, json_object_get(device)));
        else
            error_format(&candidates->why, "%s does not match for this process. %s",
                         record_id(device), doc_string(device, "reason"));
    }
    return r;
}

int candidates_list(struct cli *cli, const struct terms *selector, struct candidates *candidates)
{
    cleanup(doc_freep) json_object *machine = NULL, *mine = NULL;

    candidates_clear(candidates);

    int r = cli_get_profile(cli, &machine);
    r = r ?: cli_for_caller(cli, machine, &mine);
    r = r ?: name_devices(cli, mine, candidates);
    if (r == 0 && selector->needs & NEEDS_READINGS)
        r = take_readings(cli, machine, candidates);

    /* A card may have been lost since the last poll. Without readings, sizes put the devices in
     * order. */
    if (r == 0 && !candidates->readings && take_readings(cli, machine, candidates) < 0)
        cli_say("going by size, not by free memory: %s", hwprobe_message(cli->context));
    return r ?: select_devices(cli, selector, machine, candidates);
}

int candidates_variables(const struct candidates *candidates, json_object *chosen,
                         struct strv *variables)
{
    return environment_for(chosen, variables)
               ?: visible_names_confine(candidates->profile, chosen, variables);
}

const char *candidates_claim_name(json_object *device)
{
    const char *name = json_object_get_string(doc_at(doc_get(device, "runtime_names"), 0));

    /* Jobs that a scheduler gave different instances of one card are not in each other's way. */
    return name && startswith(name, "MIG-") ? name : record_id(device);
}
