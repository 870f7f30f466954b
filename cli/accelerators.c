#include "cli/cli.h"
#include "cli/health/summary.h"
#include "cli/phrases.h"
#include "cli/screen.h"

static void row(struct table *table, json_object *device)
{
    table_cell(table, INK_PLAIN, record_id(device));
    table_cell(table, INK_PLAIN, doc_string(device, "kind"));
    table_cell(table, INK_PLAIN, doc_string(device, "name"));
    table_cell(table, INK_PLAIN, PHRASE(phrase_memory, device));
    table_cell(table, INK_PLAIN, doc_string(device, "driver"));
    table_cell(table, INK_PLAIN, PHRASE(phrase_list, device, "apis"));
    table_cell(table, accelerator_is_usable(device) ? INK_GOOD : INK_BAD, phrase_verdict(device));
    table_cell(table, ink_for_health(health_of(device)), doc_string(device, "health"));
    table_note(table, doc_string(device, "reason"));
    table_note(table, doc_string(device, "hint"));
}

static int print_devices(const struct cli *cli, json_object *record)
{
    json_object *devices = profile_devices(record);

    if (cli->json)
        return cli_print_json(cli, devices);
    if (doc_length(devices))
        table_print("ID KIND NAME MEMORY DRIVER APIS STATE HEALTH", devices, row);
    return EXIT_SUCCESS;
}

static int print_matches(struct cli *cli, json_object *profile)
{
    cleanup(record_freep) hwprobe_record *matches = NULL;

    int count = hwprobe_select(cli->context, doc_record(profile), cli->terms, &matches);
    if (count == -EINVAL)
        return cli_misuse(cli, "%s", hwprobe_message(cli->context));
    if (count < 0)
        return cli_error(cli, count);
    if (count == 0)
        cli_say("no accelerator matches%s%s", *hwprobe_message(cli->context) ? ": " : "",
                hwprobe_message(cli->context));
    return print_devices(cli, record_doc(matches));
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = cli_get_caller_profile(cli, &profile);
    if (r < 0)
        return cli_error(cli, r);
    if (cli->arguments.count)
        return print_matches(cli, profile);
    if (!cli->json && !doc_length(profile_devices(profile)))
        cli_say("no accelerators were found");
    if (!cli->json && doc_get(profile, "npu_hint"))
        cli_say("%s", doc_string(profile, "npu_hint"));
    return print_devices(cli, profile);
}

const struct verb verb_accelerators = { "accelerators", run, .most_arguments = SIZE_MAX,
                                        .skip_sensors = true };
