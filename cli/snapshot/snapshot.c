#include <sys/utsname.h>

#include "cli/cli.h"
#include "cli/snapshot/scrub.h"
#include "cli/snapshot/store.h"
#include "client/advice/capture.h"
#include "client/internal.h"
#include "probe/health/alone.h"
#include "probe/health/checks.h"
#include "probe/readings/capture.h"

#define ARCH_FILE "/proc/sys/kernel/arch"
#define PROFILE_FILE "/profile.json"

enum { MOST_TRIES = 3 };

/* Runs the probes and the sensors, so that the capture holds exactly what they go by. */
static int read_machine(struct probe *probe, struct capture *capture, struct error *error,
                        json_object **profile)
{
    cleanup(sensors_clear) struct sensors sensors = { 0 };
    cleanup(doc_freep) json_object *evidence = NULL;
    struct health_state *health = NULL;
    int r = -EAGAIN;

    for (int tries = 0; r == -EAGAIN && tries < MOST_TRIES; tries++) {
        capture_begin(capture, probe->root);
        r = probe_machine(probe, error, profile);
    }
    if (r < 0)
        return r;

    /* The administrator's tags are no part of the machine. */
    r = sensors_sample(&(struct sampling){ probe, *profile }, error, &sensors)
            ?: sensors_apply(&sensors, &(struct config){ 0 }, *profile);
    r = r ?: checks_run(probe, *profile, NULL, error, &evidence)
          ?: alone_judge(probe, &(struct config){ 0 }, &health, evidence, *profile);
    alone_free(health);
    if (r < 0)
        return r;
    readings_read_files(probe, *profile);
    capture_extras(probe->root);
    return 0;
}

static int add_log(struct tree *tree, struct root *root, json_object *profile)
{
    cleanup(freep) char *text = NULL;

    int r = alone_copy_log(root, profile, &text);
    return r < 0 || !text ? r : tree_add_file(tree, "/dev/kmsg", text, strlen(text));
}

static int add_document(struct tree *tree, const char *path, json_object *doc)
{
    cleanup(freep) char *text = doc_format_pretty(doc);

    if (!text)
        return -ENOMEM;
    scrub_text(text);
    return tree_add_file(tree, path, text, strlen(text));
}

/* What a replay cannot ask for: the tools' answers, and uname's before Linux 6.1. */
static int add_answers(struct tree *tree, const struct probe *probe, json_object *profile)
{
    cleanup(doc_freep) json_object *answers = NULL;
    struct utsname names;

    int r = scrub_answers(probe->answers, &answers) ?: scrub_devices(profile, &answers);
    if (r == 0 && answers)
        r = add_document(tree, SNAPSHOT_ANSWERS, answers);
    else
        json_object_object_del(tree->files, SNAPSHOT_ANSWERS);

    if (r == 0 && root_is_live(probe->root) && !doc_get(tree->files, ARCH_FILE) &&
        uname(&names) == 0)
        r = tree_add_file(tree, ARCH_FILE, TEXT("%s\n", names.machine), strlen(names.machine) + 1);
    return r;
}

static int add_limits(struct tree *tree, struct root *root)
{
    cleanup(doc_freep) json_object *files = advice_limit_files(root);
    int r = 0;

    if (!files)
        return -ENOMEM;
    json_object_object_foreach (files, path, text)
        keep_error(&r, tree_add_file(tree, path, json_object_get_string(text),
                                     (size_t)json_object_get_string_len(text)));
    return r;
}

static int take_snapshot(struct cli *cli, const char *target)
{
    cleanup(capture_clear) struct capture capture = { 0 };
    cleanup(tree_clear) struct tree tree = { 0 };
    cleanup(doc_freep) json_object *profile = NULL;
    struct probe *probe = NULL;

    int r = store_check(target, &cli->error) ?: internal_open_probe(cli->context, &probe);
    if (r != 0)
        return r;

    internal_never_wake(cli->context);
    r = internal_avoid_stuck(cli->context);
    cli_say_warnings(cli);
    r = r ?: read_machine(probe, &capture, &cli->error, &profile);
    r = r ?: advice_read_machine(probe->root, cli_option(cli, "root"), profile);
    r = r
            ?: capture_finish(&capture, root_is_live(probe->root) ? "" : cli_option(cli, "root"),
                              &tree);
    r = r ?: add_answers(&tree, probe, profile);
    r = r ?: add_log(&tree, probe->root, profile);
    r = r ?: add_limits(&tree, probe->root);
    r = r ?: add_document(&tree, PROFILE_FILE, profile);
    return r ?: store_tree(&tree, target, &cli->error);
}

static int run(struct cli *cli)
{
    const char *target = cli->arguments.items[0];

    if (cli_option(cli, "profile"))
        return cli_misuse(cli, "snapshot needs a machine or --root; a profile holds no files");
    if (!*target || streq(target, "-"))
        return cli_misuse(cli, "snapshot needs the name of a folder or of a .tar.gz file");

    int r = take_snapshot(cli, target);
    if (r < 0)
        return cli_error(cli, r);
    if (store_is_archive(target))
        cli_say("wrote %s; to replay it, unpack it into an empty folder and give that to --root",
                target);
    else
        cli_say("wrote %s; replay it with: hwprobectl --root %s", target, target);
    return EXIT_SUCCESS;
}

const struct verb verb_snapshot = {
    "snapshot",
    .usage = "DIR|FILE.tar.gz",
    .summary = "capture this machine, without what identifies it, for --root",
    .run = run,
    .least_arguments = 1,
    .most_arguments = 1,
};
