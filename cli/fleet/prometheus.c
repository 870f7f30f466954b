/* Series for node_exporter's textfile collector. */
#include <inttypes.h>

#include "cli/fleet/formats.h"
#include "model/health.h"
#include "model/metrics.h"
#include "model/thermal.h"
#include "util/text.h"

enum subject { MACHINE, ACCELERATORS, FINDINGS, SENSORS };

enum form {
    INFO,    /* 1; the labels carry the facts. With a key, only where that is known */
    NUMBER,  /* left out when unknown */
    MILLI,   /* the same, from thousandths */
    BOOLEAN, /* a missing key is 0 */
    STATE,   /* a series for each thermal state, of which one is 1 */
    HEALTH,  /* the same for each health; left out when unknown */
    TAGS,    /* a series for each */
};

/* Labels are words: the key of that name, or LABEL=KEY. */
#define OF_ACCELERATOR "accelerator=id"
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
    { "tag", MACHINE, TAGS, "tags", "", "The tags that hold." },
    { "cpu_cores", MACHINE, NUMBER, "n_physical", "", "Online physical cores." },
    { "memory_size_bytes", MACHINE, NUMBER, "ram_total_bytes", "", "The size of RAM." },
    { "memory_available_bytes", MACHINE, NUMBER, "ram_available_bytes", "", "Available RAM." },
    { "thermal_state", MACHINE, STATE, "thermal_state", "", "The state of the worst sensor." },
    { "health", MACHINE, HEALTH, "health", "", "The worst of the machine and its accelerators." },
    { "finding", FINDINGS, INFO, NULL, "subject code severity action", "Each open finding." },
    { "accelerator_health", ACCELERATORS, HEALTH, "health", OF_ACCELERATOR,
      "Whether it can be trusted with new work." },
    { "accelerator_info", ACCELERATORS, INFO, NULL,
      OF_ACCELERATOR " kind vendor name driver driver_version target mem_kind",
      "Each accelerator that was found." },
    { "accelerator_usable", ACCELERATORS, BOOLEAN, "usable", OF_ACCELERATOR " kind",
      "Whether its driver and nodes are ready." },
    { "accelerator_reason", ACCELERATORS, INFO, "reason", OF_ACCELERATOR " reason_code reason",
      "Why it is unusable, or lacks its main API." },
    { "accelerator_memory_bytes", ACCELERATORS, NUMBER, "mem_bytes", OF_ACCELERATOR,
      "The memory that it has for a model." },
    { "accelerator_asleep", ACCELERATORS, BOOLEAN, "asleep", OF_ACCELERATOR,
      "Whether it is suspended to save power." },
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
    char *cursor = TEXT("%s", family->labels);
    int count = 0;

    fprintf(out, "hwprobe_%s", family->name);
    for (char *key; (key = text_next_word(&cursor));) {
        char *name = strsep(&key, "=");

        put_label(out, &count, name, doc_string(record, key ?: name));
    }
    put_label(out, &count, label, value);
    fputs(count ? "} " : " ", out);
}

static bool is_known(const struct metric_family *family, json_object *record)
{
    if (family->form == NUMBER || family->form == MILLI)
        return doc_int(record, family->key);
    if (family->form == HEALTH)
        return health_of(record) != HEALTH_UNKNOWN;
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
        for (enum health health = HEALTH_OK; health <= HEALTH_FAILED; health++) {
            put_series(out, family, record, "state", health_name(health));
            fprintf(out, "%d\n", health_of(record) == health);
        }
    } else if (family->form == TAGS) {
        DOC_FOREACH (tag, doc_get(record, family->key)) {
            put_series(out, family, record, "tag", json_object_get_string(tag));
            fputs("1\n", out);
        }
    } else {
        put_series(out, family, record, "", "");
        if (family->form == NUMBER)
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
            fprintf(out, "# HELP hwprobe_%s %s\n# TYPE hwprobe_%s gauge\n", family->name,
                    family->help, family->name);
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

int export_prometheus(const struct export *export)
{
    cleanup(doc_freep) json_object *machine = json_object_new_array();
    cleanup(doc_freep) json_object *findings = health_list_findings(export->profile);
    json_object *const records[] = {
        [MACHINE] = machine,
        [ACCELERATORS] = profile_devices(export->profile),
        [FINDINGS] = findings,
        [SENSORS] = export->sensors,
    };

    int r = findings ? doc_append(machine, json_object_get(export->profile)) : -ENOMEM;
    if (r < 0)
        return r;
    FOREACH (family, families)
        put_family(export->out, family, records[family->subject]);
    READING_METRIC_FOREACH (metric)
        put_readings(export->out, metric, export->readings);
    return 0;
}
