/* hwprobe's own set-up: the daemon, the configuration, and the caller's access to each device. */
#include "cli/diagnose/doctor.h"
#include "cli/diagnose/machine.h"
#include "model/config.h"
#include "model/profile.h"
#include "model/reasons.h"

void check_daemon(struct doctor *doctor)
{
    cleanup(hwprobe_freep) hwprobe *context = NULL;
    cleanup(freep) char *class = NULL;

    if (cli_option(doctor->cli, "local"))
        FIND(doctor, RESULT_SKIP, "hwprobed was not asked, because of --local.");
    else if (hwprobe_new(&context) < 0)
        FIND(doctor, RESULT_SKIP, "hwprobed was not asked: out of memory.");
    else if (hwprobe_use_daemon(context) == 0 && hwprobe_get_class(context, &class) == 0)
        FIND(doctor, RESULT_PASS, TEXT("hwprobed answers: the class is %s.", class));
    else
        FIND(doctor, RESULT_WARN,
             TEXT("No daemon answers (%s), so there are no events and no gates.",
                  hwprobe_message(context)),
             "Run: sudo systemctl enable --now hwprobed. If it does not start, see: journalctl -u "
             "hwprobed. A container needs the host's /run/dbus/system_bus_socket.");
}

/* The tags are the part of its configuration that the daemon shows. */
static bool daemon_is_behind(const struct doctor *doctor, const struct config *config)
{
    cleanup(doc_freep) json_object *defined = doc_new_strings(&config->tags);

    return streq(hwprobe_source(doctor->cli->context), "daemon") &&
           !cli_option(doctor->cli, "config") && doctor->machine &&
           !json_object_equal(defined, doc_get(doctor->machine, "tag_definitions"));
}

#define CORRECT_IT                                                                                 \
    "Correct the file (see hwprobe.conf(5)), then run: sudo systemctl reload hwprobed"

static void report_mistakes(struct doctor *doctor, const struct config *config)
{
    STRV_FOREACH (mistake, &config->mistakes)
        FIND(doctor, RESULT_FAIL, mistake, CORRECT_IT);
    DOC_FOREACH (mistake, doc_get(doctor->machine, "config_errors"))
        if (!strv_contains(&config->mistakes, json_object_get_string(mistake)))
            FIND(doctor, RESULT_FAIL,
                 TEXT("hwprobed has skipped %s", json_object_get_string(mistake)), CORRECT_IT);
}

void check_config(struct doctor *doctor)
{
    cleanup(config_clear) struct config config = config_defaults();
    struct error error = { 0 };

    int r = config_load_leniently(cli_option(doctor->cli, "config"), &error, &config);
    if (r < 0) {
        FIND(doctor, RESULT_FAIL, error_text(&error, r), CORRECT_IT);
        return;
    }
    report_mistakes(doctor, &config);
    if (!doctor->mine && !config.mistakes.count)
        FIND(doctor, RESULT_FAIL, doctor->why_no_profile.message,
             "Check HWPROBE_PROFILE and Profile= in hwprobe.conf, and that /proc and /sys are "
             "mounted.");
    STRV_FOREACH (warning, &config.warnings)
        FIND(doctor, RESULT_WARN, warning, "Rename the tag, unless that is what you want.");
    if (doctor->machine && profile_is_override(doctor->machine))
        FIND(doctor, RESULT_WARN,
             TEXT("Answers come from a file (%s), not from the hardware.",
                  doc_string(doctor->machine, "source")),
             "Unset HWPROBE_PROFILE, or take Profile= out of hwprobe.conf.");
    if (daemon_is_behind(doctor, &config))
        FIND(doctor, RESULT_WARN, "[Tags] in the configuration has changed since hwprobed read it.",
             "Run: sudo systemctl reload hwprobed");
    FIND_IF_NONE(doctor, RESULT_PASS, "The configuration is valid.");
}

static bool has_main_api(json_object *device, json_object *mine)
{
    const char *api = accelerator_main_api(device);

    return api && accelerator_has_api(mine, api);
}

/* The ways in which a container or a scheduler hands out devices. */
static bool is_withheld(json_object *mine)
{
    return reason_is(mine, REASON_NODE_MISSING) || reason_is(mine, REASON_BLOCKED_BY_CGROUP) ||
           reason_is(mine, REASON_HIDDEN_BY_VARIABLE);
}

/* Half of a device is a mistake, unless a sibling shows that its shared nodes were passed in. */
static bool was_given_another(const struct doctor *doctor, json_object *mine)
{
    DOC_FOREACH (other, profile_devices(doctor->machine))
        if (has_main_api(other, doc_at(profile_devices(doctor->mine), other_index)) &&
            (accelerator_is_from(other, doc_string(mine, "vendor")) ||
             !accelerator_is_usable(mine)))
            return true;
    return false;
}

static void check_device(struct doctor *doctor, json_object *device, json_object *mine)
{
    const char *id = record_id(device);
    const char *name = TITLE(device);
    const char *reason = doc_string(mine, "reason");

    /* A laptop's NPU without a driver is no failure of the stack; a card we are kept from is. */
    if (!accelerator_is_usable(device))
        FIND(doctor, RESULT_WARN, TEXT("%s is not usable on this machine.", name), reason, id);
    else if (is_withheld(mine) && !has_main_api(device, mine) && was_given_another(doctor, mine))
        FIND(doctor, RESULT_SKIP, TEXT("%s was not given to this process.", name), NULL, id);
    else if (reason_is(mine, REASON_HIDDEN_BY_VARIABLE))
        FIND(doctor, RESULT_WARN, TEXT("%s is hidden from this process.", name), reason, id);
    else if (is_withheld(mine) && has_main_api(device, mine) && !*doc_string(device, "reason"))
        FIND(doctor, RESULT_PASS, TEXT("%s is usable, though not for graphics.", name), NULL, id);
    else if (!json_object_equal(doc_get(device, "apis"), doc_get(mine, "apis")))
        FIND(doctor, RESULT_FAIL, TEXT("This process cannot use %s.", name), reason, id);
    else if (*reason)
        FIND(doctor, RESULT_WARN, TEXT("%s is usable only in part.", name), reason, id);
    else
        FIND(doctor, RESULT_PASS, TEXT("%s is usable.", name), NULL, id);
}

void check_access(struct doctor *doctor)
{
    json_object *devices = profile_devices(doctor->machine);

    if (!doctor_has_hardware(doctor))
        return;
    if (!doc_length(devices))
        FIND(doctor, RESULT_SKIP, "There is no accelerator.");
    DOC_FOREACH (device, devices)
        check_device(doctor, device, records_match(profile_devices(doctor->mine), device));
}
