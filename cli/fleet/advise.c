#include "cli/cli.h"
#include "cli/screen.h"
#include "util/number.h"

enum { NAME_WIDTH = 13, VALUE_WIDTH = 12 };

static void print_line(json_object *advice, const char *name, const char *value)
{
    size_t width = text_width(value);

    screen_print(INK_DIM, TEXT("%-*s", NAME_WIDTH, name));
    screen_print(INK_BOLD, value);
    printf("%*s  ", width < VALUE_WIDTH ? VALUE_WIDTH - (int)width : 0, "");
    screen_paragraph(INK_PLAIN, NAME_WIDTH + VALUE_WIDTH + 2,
                     doc_string(advice, TEXT("%s_why", name)));
}

static void print_size(json_object *advice, const char *name)
{
    json_object *bytes = doc_get(advice, TEXT("%s_bytes", name));

    print_line(advice, name, bytes ? FORMAT_SIZE(json_object_get_int64(bytes)) : "unknown");
}

/* Only what has a reason applies to this machine. */
static void print_word(json_object *advice, const char *key)
{
    if (doc_get(advice, TEXT("%s_why", key)))
        print_line(advice, key, doc_get(advice, key) ? doc_string(advice, key) : "none");
}

static void print_list(json_object *advice, const char *key, const char *indent)
{
    DOC_FOREACH (item, doc_get(advice, key))
        printf("%s%s\n", indent, json_object_get_string(item));
}

static void print_all(json_object *advice, const char *cpus)
{
    print_word(advice, "device");
    print_word(advice, "fit");
    if (doc_length(doc_get(advice, "device_ids")) > 1)
        print_list(advice, "device_ids", TEXT("%*s", NAME_WIDTH, ""));
    print_word(advice, "backend");
    print_word(advice, "torch_wheel");
    print_word(advice, "cuda_max");
    if (doc_length(doc_get(advice, "env"))) {
        print_line(advice, "env", "");
        print_list(advice, "env", TEXT("%*s", NAME_WIDTH, ""));
    }
    print_word(advice, "dtype");
    print_line(advice, "threads", json_object_get_string(doc_get(advice, "threads")));
    print_line(advice, "cpus", cpus);
    print_size(advice, "memory");
    if (doc_get(advice, "device_id") && doc_get(advice, "memory_free_bytes"))
        print_size(advice, "memory_free");
    if (doc_get(advice, "device_id") || !doc_is(advice, "device", "cpu"))
        print_size(advice, "ram");
    if (doc_get(advice, "hint")) {
        screen_print(INK_DIM, TEXT("%-*s", NAME_WIDTH, "hint"));
        screen_paragraph(INK_PLAIN, NAME_WIDTH, doc_string(advice, "hint"));
    }
}

static int print_key(struct cli *cli, json_object *advice, const char *key, const char *cpus)
{
    json_object *value = doc_get(advice, key);
    const char *why = doc_string(advice, TEXT("%s_why", key));

    if (!value)
        return cli_fail(cli, "%s is unknown on this machine%s%s", key,
                        *why ? ": " : "; see: ", *why ? why : "hwprobectl advise");
    if (cli->json)
        return cli_print_json(cli, value);
    if (text_has_word("env device_ids", key))
        print_list(advice, key, "");
    else
        puts(streq(key, "cpus") ? cpus : json_object_get_string(value));
    return EXIT_SUCCESS;
}

static int run(struct cli *cli)
{
    static const char keys[] =
        "device device_id device_ids fit api backend torch_wheel cuda_max env hint dtype "
        "threads cpus memory_bytes memory_free_bytes ram_bytes";
    cleanup(doc_freep) json_object *machine = NULL, *advice = NULL;
    hwprobe_record *record = NULL;
    const char *key = cli->arguments.count ? cli->arguments.items[0] : NULL;
    const char *need = cli_option(cli, "need");
    int64_t need_bytes = 0;

    if (key && *key >= '0' && *key <= '9')
        return cli_misuse(cli, "give a model's size as: --need %s", key);
    if (key && !text_has_word(keys, key))
        return cli_misuse(cli, "advise has no key \"%s\"; it has: %s", key, keys);
    if (need && hwprobe_parse_size(cli->context, need, &need_bytes) < 0)
        return cli_misuse(cli, "--need: %s", hwprobe_message(cli->context));
    if (!need_bytes && key && text_has_word("fit device_ids", key))
        return cli_misuse(cli, "%s is about a model, so give its size, as in: --need 20G", key);

    int r = cli_get_profile(cli, &machine);
    r = r
            ?: hwprobe_advise_for(cli->context, (hwprobe_record *)machine, need_bytes,
                                  HWPROBE_ADVISE_EVEN_IF_NONE |
                                      (cli->machine ? HWPROBE_ADVISE_MACHINE : 0),
                                  &record);
    if (r < 0)
        return cli_error(cli, r);
    advice = record_doc(record);

    struct cpuset set = doc_cpuset(advice, "cpus");
    cleanup(freep) char *cpus = cpuset_format(&set);
    if (!cpus)
        return cli_error(cli, -ENOMEM);

    /* A script that asks only for a device must not be handed the CPU for what does not fit it. */
    bool fits = !doc_is(advice, "fit", "none");
    int status = EXIT_SUCCESS;
    if (key && (fits || text_has_word("fit backend torch_wheel", key)))
        status = print_key(cli, advice, key, cpus);
    else if (!key && cli->json)
        status = cli_print_json(cli, advice);
    else if (!key)
        print_all(advice, cpus);
    return fits ? status : cli_fail(cli, "%s", doc_string(advice, "fit_why"));
}

const struct verb verb_advise = { "advise",
                                  run,
                                  .most_arguments = 1,
                                  .skip_sensors = true,
                                  .skip_windows = true,
                                  .takes_readings = true };
