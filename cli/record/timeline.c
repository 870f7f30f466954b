#include "cli/record/timeline.h"

#include "model/metrics.h"
#include "model/thermal.h"
#include "util/text.h"

/* Above any real thread's id. */
enum { FIRST_SENSOR_ROW = 1 << 22 };

void timeline_start(struct timeline *timeline, struct trace *trace)
{
    *timeline = (struct timeline){ trace, json_object_new_object(), json_object_new_object() };
    trace_label(trace, (struct track){ getpid(), getpid() }, "process_name", "hardware");
}

/* The record under `key`, which is made if there is none. NULL without memory. */
static json_object *entry_for(json_object *table, const char *key)
{
    if (!doc_get(table, key))
        doc_set(table, key, json_object_new_object());
    return doc_get(table, key);
}

/* A viewer holds a value until the next, so only changes are written. */
static void count_known(struct timeline *timeline, const char *name, const char *unit,
                        int64_t thousandths)
{
    json_object *counter = entry_for(timeline->counters, name);

    if (!counter || (doc_get(counter, "value") && doc_int(counter, "value") == thousandths))
        return;
    doc_set_int(counter, "value", thousandths);
    doc_set_string(counter, "unit", unit);
    trace_counter(timeline->trace, name, unit, timeline->sample_usec, thousandths);
}

/* 0 is unknown. */
static void count(struct timeline *timeline, const char *name, const char *unit,
                  int64_t thousandths)
{
    if (thousandths)
        count_known(timeline, name, unit, thousandths);
}

static void add_reading(struct timeline *timeline, json_object *reading)
{
    READING_METRIC_FOREACH (metric)
        if (metric->track && doc_get(reading, metric->key))
            count_known(timeline, TEXT("%s %s", record_id(reading), metric->track),
                        metric->track_unit,
                        doc_int(reading, metric->key) * 1000 / metric->per_track_unit);
}

static bool is_hot(json_object *sensor)
{
    return thermal_state_parse(doc_string(sensor, "state")) >= THERMAL_HOT;
}

/* The name of the slice that a sensor is in, or "". */
static const char *period_name(json_object *sensor)
{
    if (doc_bool(sensor, "asleep"))
        return "asleep";
    if (doc_bool(sensor, "throttling") && !doc_is(sensor, "state", "critical"))
        return "throttling";
    return is_hot(sensor) ? doc_string(sensor, "state") : "";
}

static void change_period(struct timeline *timeline, json_object *period, const char *name)
{
    struct track track = { getpid(), (pid_t)doc_int(period, "row") };

    if (streq(doc_string(period, "name"), name))
        return;
    if (*doc_string(period, "name"))
        trace_slice(timeline->trace, track, "thermal", doc_string(period, "name"),
                    (uint64_t)doc_int(period, "since"), timeline->sample_usec,
                    doc_get(period, "args"));
    doc_set_string(period, "name", name);
    doc_set_int(period, "since", (int64_t)timeline->sample_usec);
}

static void add_row(struct timeline *timeline, const char *id)
{
    json_object *period = entry_for(timeline->periods, id);

    if (!period)
        return;

    pid_t row = FIRST_SENSOR_ROW + json_object_object_length(timeline->periods);
    doc_set_int(period, "row", row);
    doc_set_string(entry_for(period, "args"), "sensor", id);
    trace_label(timeline->trace, (struct track){ getpid(), row }, "thread_name", id);
}

static void add_sensor(struct timeline *timeline, json_object *sensor, json_object *readings)
{
    const char *id = record_id(sensor);
    const char *device = doc_get(sensor, "accelerator") ? doc_string(sensor, "accelerator") : id;
    int64_t temperature = doc_int(sensor, "temp_mc");

    count(timeline, TEXT("%s temperature", id), "°C", temperature);
    if (!doc_get(doc_find(readings, "id", device), "power_mw"))
        count(timeline, TEXT("%s power", device), "W", doc_int(sensor, "power_mw"));
    if (*period_name(sensor) && !doc_get(timeline->periods, id))
        add_row(timeline, id);
}

/* A sensor that has gone ends its slice. */
static void change_periods(struct timeline *timeline, json_object *sensors)
{
    if (!timeline->periods)
        return;
    json_object_object_foreach (timeline->periods, id, period)
        change_period(timeline, period, period_name(doc_find(sensors, "id", id)));
}

void timeline_add_sample(struct timeline *timeline, json_object *sample)
{
    timeline->sample_usec = (uint64_t)doc_int(sample, "monotonic_usec");
    DOC_FOREACH (sensor, doc_get(sample, "sensors"))
        add_sensor(timeline, sensor, doc_get(sample, "readings"));
    DOC_FOREACH (reading, doc_get(sample, "readings"))
        add_reading(timeline, reading);
    change_periods(timeline, doc_get(sample, "sensors"));

    DOC_FOREACH (cluster, doc_get(sample, "clocks")) {
        const char *cpus = doc_string(cluster, "cpus");

        count(timeline, TEXT("CPUs %s mean clock", cpus), "MHz", doc_int(cluster, "mean_khz"));
        count(timeline, TEXT("CPUs %s top clock", cpus), "MHz", doc_int(cluster, "top_khz"));
    }
    count(timeline, "available memory", "MB", doc_int(sample, "ram_available_bytes") / 1000);
}

void timeline_add_event(struct timeline *timeline, json_object *event)
{
    trace_instant(timeline->trace, doc_string(event, "type"),
                  (uint64_t)doc_int(event, "monotonic_usec"), event);
}

void timeline_finish(struct timeline *timeline, uint64_t end_usec)
{
    timeline->sample_usec = MAX(timeline->sample_usec, end_usec);
    change_periods(timeline, NULL);
    /* So that each line is drawn to the end. */
    if (timeline->counters) {
        json_object_object_foreach (timeline->counters, name, counter)
            trace_counter(timeline->trace, name, doc_string(counter, "unit"), timeline->sample_usec,
                          doc_int(counter, "value"));
    }
    doc_replace(&timeline->counters, NULL);
    doc_replace(&timeline->periods, NULL);
}
