#include <sys/utsname.h>

#include "cli/diagnose/doctor.h"
#include "cli/snapshot/own_monitor.h"
#include "cli/snapshot/scrub.h"
#include "cli/snapshot/store.h"
#include "client/advice/capture.h"
#include "monitor/answers.h"
#include "monitor/views.h"

#define ARCH_FILE "/proc/sys/kernel/arch"
#define PROFILE_FILE "/profile.json"

static int scan_and_read(struct monitor *monitor, unsigned needs, struct error *error)
{
    monitor_keep_workers(monitor, true);
    monitor_request(monitor, needs | NEED_HOST | NEED_SAMPLE);

    int r = monitor_wait(monitor, UINT64_MAX, error);
    if (r < 0)
        return r;

    monitor_request(monitor, NEED_LOAD);
    return monitor_wait(monitor, UINT64_MAX, error);
}

/*
 * First through the workers, which ask the vendors' libraries and find what hangs. Then in this
 * process and without what hung, so that the capture holds exactly the files that were read.
 */
static int read_machine(struct own_monitor *own, struct capture *capture, struct error *error,
                        json_object **profile)
{
    struct monitor *monitor = own->monitor;
    int r = monitor_is_live(monitor) ? scan_and_read(monitor, NEED_FACTS, error) : 0;

    monitor_release_devices(monitor);
    monitor->workers.isolation = ISOLATE_NOTHING;
    monitor->never_retries = true;
    capture_begin(capture, monitor->root);
    if (r < 0 || (r = scan_and_read(monitor, 0, error)) < 0)
        return r;
    capture_extras(monitor->root);

    /* The administrator's tags and expectations are no part of the machine. */
    strv_clear(&own->config.tags);
    strv_clear(&own->config.expectations);
    strv_clear(&own->config.mistakes);
    return view_profile_alone(monitor, profile);
}

static int add_log(struct tree *tree, const struct monitor *monitor)
{
    cleanup(freep) char *text = NULL;

    int r = monitor->health.log_matters ? capture_kernel_log(monitor->root, &text) : 0;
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

/* What a replay cannot ask for: the backends' answers, and uname's before Linux 6.1. */
static int add_answers(struct tree *tree, const struct monitor *monitor, json_object *profile)
{
    cleanup(doc_freep) json_object *all = answers_write(monitor, GROUP_ALL & ~GROUP_PROCESSES),
                                   *answers = NULL;
    struct utsname names;

    int r = !all ? -ENOMEM : scrub_answers(all, &answers) ?: scrub_devices(profile, &answers);
    if (r == 0 && answers)
        r = add_document(tree, SNAPSHOT_ANSWERS, answers);
    else
        json_object_object_del(tree->files, SNAPSHOT_ANSWERS);

    if (r == 0 && monitor_is_live(monitor) && !doc_get(tree->files, ARCH_FILE) &&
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
    cleanup(own_monitor_clear) struct own_monitor own = { 0 };
    cleanup(capture_clear) struct capture capture = { 0 };
    cleanup(tree_clear) struct tree tree = { 0 };
    cleanup(doc_freep) json_object *profile = NULL;
    int r = store_check(target, &cli->error) ?: own_monitor_open(cli, &own);
    r = r ?: read_machine(&own, &capture, &cli->error, &profile);

    if (r != 0)
        return r;

    struct root *root = own.monitor->root;

    r = advice_read_machine(root, cli_option(cli, "root"), profile);
    r = r ?: doctor_read_machine(root, profile);
    r = r ?: capture_finish(&capture, root_is_live(root) ? "" : cli_option(cli, "root"), &tree);
    r = r ?: add_answers(&tree, own.monitor, profile);
    r = r ?: add_log(&tree, own.monitor);
    r = r ?: add_limits(&tree, root);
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

const struct verb verb_snapshot = { "snapshot", run, .least_arguments = 1, .most_arguments = 1 };
