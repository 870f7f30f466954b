/* `hwprobectl doctor`: the verb, and its table of checks. */
#include "cli/diagnose/doctor.h"

/*
 * Those that only read come first, while a GPU that was asleep still is. The jobs come last, since
 * they take this process off the network.
 */
static const struct check {
    const char *name;
    check_function *run;
    bool only_reads;
} checks[] = {
    { "sleep", check_sleep, true },
    { "iommu", check_iommu, true },
    { "acs", check_acs, true },
    { "gpudirect", check_gpudirect, true },
    { "limits", check_limits, true },
    { "settings", check_settings, true },
    { "daemon", check_daemon },
    { "config", check_config },
    { "gates", check_gates },
    { "access", check_access },
    { "cdi", check_cdi },
    { "cuda", check_cuda },
    { "peers", check_peers },
    { "torch", check_torch },
    { "openshmem", check_openshmem },
    { "mpi", check_mpi },
};

static int refuse_bad_checks(struct cli *cli)
{
    char names[TEXT_SIZE] = "", replayed[TEXT_SIZE] = "";

    if (cli_option(cli, "profile"))
        return cli_misuse(cli, "doctor needs this machine or --root; a profile holds too little");
    FOREACH (check, checks) {
        text_append(names, sizeof names, " ", check->name);
        if (check->only_reads)
            text_append(replayed, sizeof replayed, " ", check->name);
    }
    STRV_FOREACH (name, &cli->arguments) {
        if (!text_has_word(names, name))
            return cli_misuse(cli, "there is no check \"%s\"; there are: %s", name, names);
        if (cli_option(cli, "root") && !text_has_word(replayed, name))
            return cli_misuse(cli,
                              "the check %s works only on this machine; with --root there are: %s",
                              name, replayed);
    }
    return 0;
}

/* A daemon that starts would wake a sleeping card too. */
static void take_profile(struct doctor *doctor, bool may_wake)
{
    struct cli *cli = doctor->cli;

    doc_replace(&doctor->machine, NULL);
    doc_replace(&doctor->mine, NULL);
    hwprobe_set_wake(cli->context, may_wake);
    hwprobe_set_autostart(cli->context, may_wake);
    outside_progress("Probing");

    int r = cli_get_profile(cli, &doctor->machine)
                ?: cli_for_caller(cli, doctor->machine, &doctor->mine);
    if (r < 0)
        error_format(&doctor->why_no_profile, "%s", cli_reason(cli, r));
}

static void run_check(struct doctor *doctor, const struct check *check)
{
    doctor->check = check->name;
    doctor->has_found = false;
    outside_progress(TEXT("Checking %s", check->name));
    if (!check->only_reads || doctor_has_hardware(doctor))
        check->run(doctor);
}

static void run_checks(struct doctor *doctor, bool only_reads)
{
    const struct strv *named = &doctor->cli->arguments;
    bool has_probed = false;

    FOREACH (check, checks) {
        if (check->only_reads != only_reads || (named->count && !strv_contains(named, check->name)))
            continue;
        if (!has_probed)
            take_profile(doctor, !only_reads);
        has_probed = true;
        run_check(doctor, check);
    }
}

int doctor_read_machine(struct root *root, json_object *profile)
{
    struct doctor doctor = {
        .root = root, .machine = profile, .mine = profile, .is_capture = true
    };

    FOREACH (check, checks) {
        doctor.has_found = false;
        if (check->only_reads)
            check->run(&doctor);
    }
    return doctor.failure;
}

static void doctor_clear(struct doctor *doctor)
{
    root_free(doctor->root);
    json_object_put(doctor->machine);
    json_object_put(doctor->mine);
    json_object_put(doctor->findings);
}

static int run(struct cli *cli)
{
    cleanup(doctor_clear) struct doctor doctor = { cli, .findings = json_object_new_array() };
    const char *snapshot = cli_option(cli, "root");

    if (refuse_bad_checks(cli) || outside_begin(cli))
        return EXIT_MISUSE;
    /* A live machine that cannot be read is for the checks to explain. */
    int r = root_open(snapshot, &cli->error, &doctor.root);
    if (r < 0 && snapshot)
        return cli_error(cli, r);
    cli->error = (struct error){ 0 };

    run_checks(&doctor, true);
    if (!snapshot)
        run_checks(&doctor, false);
    outside_end();
    if (snapshot && !doctor.mine)
        return cli_fail(cli, "%s", doctor.why_no_profile.message);
    return doctor_conclude(&doctor);
}

const struct verb verb_doctor = { "doctor", run, .most_arguments = SIZE_MAX };
