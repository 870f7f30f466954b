#include "cli/cli.h"
#include "cli/health/summary.h"
#include "cli/phrases.h"
#include "cli/screen.h"
#include "model/profile.h"
#include "util/number.h"

enum { LABEL_WIDTH = 12, INDENT = LABEL_WIDTH + 2, DETAIL_INDENT = INDENT + 2 };

static void begin_line(const char *label)
{
    screen_print(INK_DIM, TEXT("%*s  ", LABEL_WIDTH, label));
}

static void print_line(const char *label, const char *text)
{
    if (!*text)
        return;
    begin_line(label);
    screen_paragraph(INK_PLAIN, INDENT, text);
}

static void print_system(json_object *machine, json_object *mine)
{
    char system[TEXT_SIZE] = "";

    begin_line("Class");
    screen_print(INK_BOLD, doc_string(machine, "hardware_class"));
    if (!doc_is(mine, "hardware_class", doc_string(machine, "hardware_class")))
        screen_print(INK_WARNING,
                     TEXT(" (%s for this process)", doc_string(mine, "hardware_class")));
    putchar('\n');

    phrase_add(system, doc_string(machine, "board"));
    phrase_add(system,
               TEXT("%s on %s", doc_string(machine, "host_os"), doc_string(machine, "arch")));
    print_line("System", system);
    print_line("Source", profile_is_override(machine) ? doc_string(machine, "source") : "");
}

static void print_cpu(json_object *profile)
{
    json_object *clusters = doc_get(profile, "clusters");
    char types[TEXT_SIZE] = "";

    print_line("CPU", *doc_string(profile, "cpu_model") ? doc_string(profile, "cpu_model")
                                                        : "unknown model");
    print_line("", PHRASE(phrase_cpu_counts, profile));
    DOC_FOREACH (cluster, clusters) {
        struct cpuset set = doc_cpuset(cluster, "cpus");
        cleanup(freep) char *cpus = cpuset_format(&set);
        int64_t khz = doc_int(cluster, "max_khz");
        const char *speed = khz ? TEXT("up to %.1f GHz", (double)khz / 1e6) : "";

        if (doc_length(clusters) > 1 && cpus)
            text_append(types, sizeof types, "; ", text_trim(TEXT("CPUs %s %s", cpus, speed)));
        else
            phrase_add(types, speed);
    }
    print_line("", types);
    print_line("", PHRASE(phrase_list, profile, "cpu_flags"));
}

static void print_device(const char *label, json_object *device, json_object *reading)
{
    bool usable = accelerator_is_usable(device);
    enum ink ink = !usable ? INK_BAD : doc_get(device, "reason") ? INK_WARNING : INK_GOOD;
    char facts[TEXT_SIZE] = "";

    begin_line(label);
    screen_print(INK_BOLD, *doc_string(device, "name") ? doc_string(device, "name") : "unnamed");
    fputs(": ", stdout);
    screen_print(ink, phrase_verdict(device));
    puts(doc_length(doc_get(device, "apis")) ? TEXT(" (%s)", PHRASE(phrase_list, device, "apis"))
                                             : "");

    phrase_add(facts, phrase_kind(device));
    phrase_add(facts, PHRASE(phrase_memory, device));
    if (doc_get(reading, "mem_used_bytes"))
        phrase_add(facts, TEXT("%s in use", FORMAT_SIZE(doc_int(reading, "mem_used_bytes"))));
    phrase_add(facts, doc_string(device, "target"));
    phrase_add(facts, text_trim(TEXT("%s %s", doc_string(device, "driver"),
                                     doc_string(device, "driver_version"))));
    phrase_add(facts, record_id(device));
    screen_indented(INK_DIM, DETAIL_INDENT, facts);
    screen_indented(INK_PLAIN, DETAIL_INDENT, doc_string(device, "reason"));
    screen_indented(INK_PLAIN, DETAIL_INDENT, doc_string(device, "hint"));
}

static void print_accelerators(struct cli *cli, json_object *profile)
{
    json_object *devices = profile_devices(profile);
    cleanup(record_freep) hwprobe_record *sample = NULL;

    /* The rest is worth showing without it. */
    hwprobe_read(cli->context, doc_record(profile), HWPROBE_READ_QUICK, &sample);

    /* A loaded profile may name a main device and list none. */
    if (!doc_length(devices))
        print_line("Accelerators", text_trim(TEXT("%s %s", doc_string(profile, "accelerator"),
                                                  doc_string(profile, "gpu_name"))));
    DOC_FOREACH (device, devices)
        print_device(device_index ? "" : "Accelerators", device,
                     doc_at(doc_get(record_doc(sample), "readings"), device_index));
}

static void print_nics(json_object *profile)
{
    size_t for_jobs = 0, active = 0;

    DOC_FOREACH (nic, profile_nics(profile)) {
        for_jobs += doc_bool(nic, "for_jobs") && !doc_is(nic, "kind", "slingshot");
        active += nic_is_active(nic);
    }
    print_line("RDMA", for_jobs
                           ? TEXT("%zu of %zu active. See: hwprobectl topology", active, for_jobs)
                           : "");
}

/* A zone's type or a chip's label says what it measures; the kernel has no other word on that. */
static bool is_of_processor(json_object *sensor)
{
    static const char *const parts[] = { "cpu",     "gpu",      "core", "pkg", "package",
                                         "k10temp", "zenpower", "tctl", "tdie" };
    const char *name = text_lower(TEXT("%s %s", record_id(sensor), doc_string(sensor, "label")));

    FOREACH (part, parts)
        if (strstr(name, *part))
            return true;
    return doc_get(sensor, "accelerator");
}

/* Of those in the machine's state, which is the worst: a processor's first, and then the hottest.
 */
static json_object *sensor_to_show(json_object *sensors, const char *state)
{
    json_object *best = NULL;

    DOC_FOREACH (sensor, sensors) {
        int lead = is_of_processor(sensor) - is_of_processor(best);

        if (doc_is(sensor, "state", state) && doc_int(sensor, "temp_mc") > 0 &&
            (lead > 0 || (lead == 0 && doc_int(sensor, "temp_mc") > doc_int(best, "temp_mc"))))
            best = sensor;
    }
    return best;
}

static void print_config_errors(json_object *profile)
{
    DOC_FOREACH (mistake, doc_get(profile, "config_errors")) {
        begin_line(mistake_index ? "" : "Config");
        fputs("skipped ", stdout);
        screen_paragraph(INK_WARNING, INDENT, json_object_get_string(mistake));
    }
}

static void print_heat(json_object *profile, json_object *sensors)
{
    const char *state = doc_string(profile, "thermal_state");
    json_object *shown = sensor_to_show(sensors, state);

    begin_line("Heat");
    screen_print(ink_for_heat(state), state);
    if (shown)
        printf(", %s on %s", FORMAT_CELSIUS(doc_int(shown, "temp_mc")),
               doc_string(shown, doc_get(shown, "accelerator") ? "accelerator" : "label"));
    puts(doc_length(sensors) ? "" : " (no sensors)");
}

static void print_health(json_object *profile)
{
    enum health health = health_of(profile);

    if (health == HEALTH_UNKNOWN)
        return;
    begin_line("Health");
    screen_paragraph(ink_for_health(health), INDENT,
                     TEXT("%s%s", PHRASE(summary_of_health, profile),
                          health == HEALTH_OK ? "" : ". See: hwprobectl health"));
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *machine = NULL, *mine = NULL, *sensors = NULL;

    int r = cli_get_profile(cli, &machine) ?: cli_for_caller(cli, machine, &mine);
    if (r < 0)
        return cli_error(cli, r);
    if (cli->json)
        return cli_print_json(cli, mine);
    if ((r = cli_get_sensors(cli, &sensors)) < 0)
        return cli_error(cli, r);

    print_system(machine, mine);
    print_cpu(machine);
    print_line("Memory", PHRASE(phrase_ram, machine));
    print_accelerators(cli, mine);
    print_nics(machine);
    print_health(machine);
    print_heat(machine, sensors);
    print_config_errors(machine);
    return EXIT_SUCCESS;
}

const struct verb verb_status = { "status", run };
