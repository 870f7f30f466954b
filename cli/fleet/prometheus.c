/* Series for node_exporter's textfile collector. */
#include <inttypes.h>

#include "cli/fleet/formats.h"
#include "model/health.h"
#include "model/metrics.h"
#include "model/thermal.h"
#include "util/text.h"

enum subject { MACHINE, ACCELERATORS, COUNTERS, NICS, PORTS, FINDINGS, SENSORS };

enum form {
    INFO,    /* 1; the labels carry the facts. With a key, only where that is known */
    NUMBER,  /* left out when unknown */
    MILLI,   /* the same, from thousandths */
    COUNT,   /* 0 is a value. A name that ends in _total makes it a counter */
    LENGTH,  /* of a list */
    BOOLEAN, /* a missing key is 0 */
    STATE,   /* a series for each thermal state, of which one is 1 */
    HEALTH,  /* the same for each health; left out if the profile has none */
    WORDS,   /* a series for each in a list, under the label `labels` */
};

/* Labels are words: the key of that name, or LABEL=KEY. */
#define OF_ACCELERATOR "accelerator=id"
#define OF_NIC "nic=id name"
#define OF_SENSOR "sensor=id label accelerator"

static const struct metric_family {
    const char *name;
    enum subject subject;
    enum form form;
    const char *key;
    const char *labels;
    const char *help;
} families[] = {
    { "info", MACHINE, INFO, NULL, "class=hardware_class arch host_os board cpu_model",
      "What kind of machine this is." },
    { "tag", MACHINE, WORDS, "tags", "tag", "The tags that hold." },
    { "cpu_cores", MACHINE, NUMBER, "n_physical", "", "Online physical cores." },
    { "memory_size_bytes", MACHINE, NUMBER, "ram_total_bytes", "", "The size of RAM." },
    { "memory_available_bytes", MACHINE, NUMBER, "ram_available_bytes", "", "Available RAM." },
    { "thermal_state", MACHINE, STATE, "thermal_state", "", "The state of the worst sensor." },
    { "health", MACHINE, HEALTH, "health", "", "The worst of the machine and its accelerators." },
    { "unchecked", MACHINE, WORDS, "unchecked", "check", "Each check that could not be made." },
    { "config_errors", MACHINE, LENGTH, "config_errors", "", "The mistakes in hwprobe.conf." },
    { "finding", FINDINGS, INFO, NULL, "subject code severity action", "Each open finding." },
    { "accelerator_health", ACCELERATORS, HEALTH, "health", OF_ACCELERATOR,
      "Whether it can be trusted with new work." },
    { "accelerator_info", ACCELERATORS, INFO, NULL,
      OF_ACCELERATOR " kind vendor name driver driver_version target mem_kind uuid index bus_id",
      "Each accelerator that was found." },
    { "accelerator_usable", ACCELERATORS, BOOLEAN, "usable", OF_ACCELERATOR " kind",
      "Whether its driver and nodes are ready." },
    { "accelerator_reason", ACCELERATORS, INFO, "reason", OF_ACCELERATOR " reason_code reason",
      "Why it is unusable, or lacks its main API." },
    { "accelerator_memory_bytes", ACCELERATORS, NUMBER, "mem_bytes", OF_ACCELERATOR,
      "The memory that it has for a model." },
    { "accelerator_asleep", ACCELERATORS, BOOLEAN, "asleep", OF_ACCELERATOR,
      "Whether it is suspended to save power." },
    { "accelerator_last_xid", COUNTERS, COUNT, "last_xid", OF_ACCELERATOR,
      "The number of its last Xid in this boot." },
    { "accelerator_ecc_corrected_total", COUNTERS, COUNT, "ecc_corrected", OF_ACCELERATOR,
      "Memory errors that were corrected." },
    { "accelerator_ecc_uncorrected_total", COUNTERS, COUNT, "ecc_uncorrected", OF_ACCELERATOR,
      "Memory errors that were not." },
    { "accelerator_remapped_rows", COUNTERS, COUNT, "remapped_rows", OF_ACCELERATOR,
      "Rows taken out of use after uncorrected errors." },
    { "accelerator_retired_pages", COUNTERS, COUNT, "retired_pages", OF_ACCELERATOR,
      "Pages taken out of use." },
    { "accelerator_remap_pending", COUNTERS, COUNT, "remap_pending", OF_ACCELERATOR,
      "Whether bad memory waits for a reset." },
    { "accelerator_remap_failed", COUNTERS, COUNT, "remap_failed", OF_ACCELERATOR,
      "Whether bad memory could not be remapped." },
    { "accelerator_pcie_replays_total", COUNTERS, COUNT, "pcie_replays", OF_ACCELERATOR,
      "PCIe packets that were sent again." },
    { "accelerator_pcie_corrected_total", COUNTERS, COUNT, "pcie_corrected", OF_ACCELERATOR,
      "PCIe errors that were corrected." },
    { "accelerator_pcie_nonfatal_total", COUNTERS, COUNT, "pcie_nonfatal", OF_ACCELERATOR,
      "PCIe transactions that were lost." },
    { "accelerator_pcie_fatal_total", COUNTERS, COUNT, "pcie_fatal", OF_ACCELERATOR,
      "Fatal PCIe errors." },
    { "accelerator_peer_links_up", COUNTERS, COUNT, "peer_links_up", OF_ACCELERATOR,
      "Its links to other GPUs that are up." },
    { "accelerator_peer_link_errors_total", COUNTERS, COUNT, "peer_link_errors", OF_ACCELERATOR,
      "Replays and CRC errors on those links." },
    { "accelerator_peer_link_recoveries_total", COUNTERS, COUNT, "peer_link_recoveries",
      OF_ACCELERATOR, "How often those links were retrained." },
    { "nic_info", NICS, INFO, NULL, OF_NIC " kind driver firmware for_jobs",
      "Each RDMA or Slingshot card." },
    { "nic_health", NICS, HEALTH, "health", OF_NIC, "Whether it and its ports can be trusted." },
    { "nic_port_active", PORTS, COUNT, "active", OF_NIC " port=number",
      "Whether it carries traffic." },
    { "nic_port_rate_bytes_per_second", PORTS, NUMBER, "rate", OF_NIC " port=number",
      "The rate of its link." },
    { "sensor_temperature_celsius", SENSORS, MILLI, "temp_mc", OF_SENSOR, "The last reading." },
    { "sensor_hot_celsius", SENSORS, MILLI, "hot_mc", OF_SENSOR,
      "Where the hardware says that hot begins." },
    { "sensor_critical_celsius", SENSORS, MILLI, "critical_mc", OF_SENSOR,
      "Where the hardware says that critical begins." },
    { "sensor_power_watts", SENSORS, MILLI, "power_mw", OF_SENSOR, "What the device draws." },
    { "sensor_throttling", SENSORS, BOOLEAN, "throttling", OF_SENSOR,
      "Whether the hardware reports that it is slowing down." },
    { "sensor_state", SENSORS, STATE, "state", OF_SENSOR, "The sensor's thermal state." },
};

/* To Prometheus an empty label is none. `count` is how many the series has so far. */
static void put_label(FILE *out, int *count, const char *name, const char *value)
{
    if (!*value)
        return;
    fprintf(out, "%c%s=\"", (*count)++ ? ',' : '{', name);
    /* There are no newlines to escape: documents hold none. */
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            fputc('\\', out);
        fputc(*value, out);
    }
    fputc('"', out);
}

/* All of a line but its value, with one more label unless `value` is "". */
static void put_series(FILE *out, const struct metric_family *family, json_object *record,
                       const char *label, const char *value)
{
    char *cursor = TEXT("%s", family->form == WORDS ? "" : family->labels);
    int count = 0;

    fprintf(out, "hwprobe_%s", family->name);
    for (char *key; (key = text_next_word(&cursor));) {
        char *name = strsep(&key, "=");

        put_label(out, &count, name, json_object_get_string(doc_get(record, key ?: name)) ?: "");
    }
    put_label(out, &count, label, value);
    fputs(count ? "} " : " ", out);
}

static bool is_known(const struct metric_family *family, json_object *record)
{
    if (family->form == NUMBER || family->form == MILLI)
        return doc_int(record, family->key);
    if (family->form == HEALTH || family->form == COUNT || family->form == WORDS)
        return doc_get(record, family->key);
    return family->form != INFO || !family->key || doc_get(record, family->key);
}

static void put_samples(FILE *out, const struct metric_family *family, json_object *record)
{
    if (family->form == STATE) {
        for (enum thermal_state state = THERMAL_UNKNOWN; state <= THERMAL_CRITICAL; state++) {
            put_series(out, family, record, "state", thermal_state_name(state));
            fprintf(out, "%d\n", doc_is(record, family->key, thermal_state_name(state)));
        }
    } else if (family->form == HEALTH) {
        for (enum health health = HEALTH_UNKNOWN; health <= HEALTH_FAILED; health++) {
            put_series(out, family, record, "state", health_name(health));
            fprintf(out, "%d\n", health_of(record) == health);
        }
    } else if (family->form == WORDS) {
        DOC_FOREACH (word, doc_get(record, family->key)) {
            put_series(out, family, record, family->labels, json_object_get_string(word));
            fputs("1\n", out);
        }
    } else {
        put_series(out, family, record, "", "");
        if (family->form == LENGTH)
            fprintf(out, "%zu\n", doc_length(doc_get(record, family->key)));
        else if (family->form == NUMBER || family->form == COUNT)
            fprintf(out, "%" PRId64 "\n", doc_int(record, family->key));
        else if (family->form == MILLI)
            fprintf(out, "%.10g\n", (double)doc_int(record, family->key) / 1000);
        else
            fprintf(out, "%d\n", family->form == INFO || doc_bool(record, family->key));
    }
}

static void put_family(FILE *out, const struct metric_family *family, json_object *records)
{
    bool introduced = false;

    DOC_FOREACH (record, records) {
        if (!is_known(family, record))
            continue;
        if (!introduced)
            fprintf(out, "# HELP hwprobe_%s %s\n# TYPE hwprobe_%s %s\n", family->name, family->help,
                    family->name, endswith(family->name, "_total") ? "counter" : "gauge");
        introduced = true;
        put_samples(out, family, record);
    }
}

static void put_reading(FILE *out, const struct metric_row *metric,
                        const struct metric_family *family, json_object *reading)
{
    if (metric->form != FORM_CAUSES) {
        put_series(out, family, reading, "", "");
        fprintf(out, "%.15g\n", (double)doc_int(reading, metric->key) * metric->export_scale);
        return;
    }
    FOREACH (cause, throttle_names) {
        put_series(out, family, reading, "cause", *cause);
        fprintf(out, "%d\n", doc_lists(reading, metric->key, *cause));
    }
}

static void put_readings(FILE *out, const struct metric_row *metric, json_object *readings)
{
    const struct metric_family family = { TEXT("accelerator_%s", metric->export_name),
                                          .labels = OF_ACCELERATOR };
    bool introduced = false;

    DOC_FOREACH (reading, readings) {
        if (!doc_get(reading, metric->key))
            continue;
        if (!introduced)
            fprintf(out, "# HELP hwprobe_%s %s\n# TYPE hwprobe_%s %s\n", family.name, metric->help,
                    family.name, metric->form == FORM_COUNTER ? "counter" : "gauge");
        introduced = true;
        put_reading(out, metric, &family, reading);
    }
}

/* Appends a copy of a part of a device's record, with the device's labels. NULL without memory. */
static json_object *add_part(json_object *list, json_object *device, json_object *part)
{
    json_object *copy = doc_copy(part);

    int r = doc_append(list, copy) ?: doc_set_string(copy, "id", record_id(device))
        ?: doc_set_string(copy, "name", doc_string(device, "name"));
    return r < 0 ? NULL : copy;
}

static int list_parts(const struct export *export, json_object *counters, json_object *ports)
{
    int r = 0;

    DOC_FOREACH (reading, export->readings)
        if (doc_get(reading, "counters") &&
            !add_part(counters, reading, doc_get(reading, "counters")))
            return -ENOMEM;
    DOC_FOREACH (nic, profile_nics(export->profile))
        DOC_FOREACH (port, doc_get(nic, "ports")) {
            json_object *copy = add_part(ports, nic, port);

            keep_error(
                &r, doc_set_int(copy, "rate", MIN(doc_int(port, "rate_mbps"), INT32_MAX) * 125000));
            if (doc_get(port, "state"))
                keep_error(&r, doc_set_int(copy, "active", port_is_active(port)));
        }
    return r;
}

int export_prometheus(const struct export *export)
{
    cleanup(doc_freep) json_object *machine = json_object_new_array();
    cleanup(doc_freep) json_object *counters = json_object_new_array(),
                                   *ports = json_object_new_array();
    cleanup(doc_freep) json_object *findings = health_list_findings(export->profile);
    json_object *const records[] = {
        [MACHINE] = machine,
        [ACCELERATORS] = profile_devices(export->profile),
        [COUNTERS] = counters,
        [NICS] = profile_nics(export->profile),
        [PORTS] = ports,
        [FINDINGS] = findings,
        [SENSORS] = export->sensors,
    };

    int r = findings ? doc_append(machine, json_object_get(export->profile)) : -ENOMEM;
    if (r < 0 || (r = list_parts(export, counters, ports)) < 0)
        return r;
    FOREACH (family, families)
        put_family(export->out, family, records[family->subject]);
    READING_METRIC_FOREACH (metric)
        put_readings(export->out, metric, export->readings);
    return 0;
}
