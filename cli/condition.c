#include "cli/condition.h"

#include <ctype.h>

#include "util/text.h"

static bool has_name(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(name)]))
            return true;
    return false;
}

/* How closely the words of a no point at the device: by id, by API or vendor, or by kind. */
static int closeness(const char *no, json_object *device)
{
    bool is_named = has_name(no, doc_string(device, "vendor")) ||
                    (has_name(no, "xpu") && accelerator_is_from(device, "intel"));

    DOC_FOREACH (api, doc_get(device, "apis"))
        is_named |= has_name(no, json_object_get_string(api) ?: "");
    return 4 * has_name(no, record_id(device)) + 2 * is_named +
           (strstr(no, TEXT("%.3s", doc_string(device, "kind"))) != NULL);
}

/* Of the devices that the caller's check took something from, the reason of the one that matters.
 */
static const char *what_is_lacking(json_object *machine, json_object *mine, const char *no)
{
    const char *reason = "";
    int best = -1;

    DOC_FOREACH (device, profile_devices(mine)) {
        json_object *whole = doc_at(profile_devices(machine), device_index);

        if (!json_object_equal(device, whole) && closeness(no, whole) > best) {
            best = closeness(no, whole);
            reason = doc_string(device, "reason");
        }
    }
    return reason;
}

static int check(struct cli *cli, json_object *profile)
{
    int r = hwprobe_check(cli->context, doc_record(profile), cli->terms);

    error_format(&cli->error, "%s", hwprobe_message(cli->context));
    return r;
}

int judge_condition(struct cli *cli)
{
    cleanup(doc_freep) json_object *machine = NULL, *mine = NULL;

    cli->error.message[0] = '\0';

    int r = hwprobe_need_only(cli->context, cli->terms);
    r = r ?: cli_get_profile(cli, &machine);
    r = r ?: cli_for_caller(cli, machine, &mine);
    if (r < 0)
        return r;
    if ((r = check(cli, machine)) <= 0)
        return r < 0 ? r : DOES_NOT_HOLD;
    if (json_object_equal(machine, mine) || (r = check(cli, mine)) != 0)
        return r < 0 ? r : HOLDS;

    const char *reason = what_is_lacking(machine, mine, cli->error.message);
    if (doc_get(mine, "allowed_cores") || doc_get(mine, "allowed_ram_bytes"))
        error_format(&cli->error,
                     "true of the machine, but not for this process in its cgroup: %s. %s",
                     cli->error.message, strstr(cli->error.message, reason) ? "" : reason);
    else
        error_format(&cli->error, "true of the machine, but not for this process. %s",
                     *reason ? reason : cli->error.message);
    return ONLY_ACCESS_IS_LACKING;
}

int judge_report(struct cli *cli, int judgement, int status)
{
    cleanup(doc_freep) json_object *answer = json_object_new_object();
    const char *why = judgement == HOLDS ? "" : cli->error.message;

    if (judgement < 0)
        return cli_error(cli, judgement);
    if (*why)
        cli_say("%s", why);
    if (!cli->json)
        return status;
    if (doc_set_bool(answer, "holds", judgement == HOLDS) < 0 ||
        doc_set_known_string(answer, "why", why) < 0)
        return cli_error(cli, -ENOMEM);
    return cli_print_json(cli, answer) ?: status;
}
