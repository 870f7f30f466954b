#include "device/sensors.h"

#include "model/members.h"
#include "util/text.h"

static const struct member members[] = {
    MEMBER(TEXT, sensor, id),
    MEMBER(TEXT, sensor, label),
    MEMBER(TEXT, sensor, source),
    MEMBER(TEXT, sensor, accelerator),
    MEMBER(SIGNED, sensor, temp_mc),
    MEMBER(COUNT, sensor, limits.hot),
    MEMBER(COUNT, sensor, limits.critical),
    MEMBER(COUNT, sensor, limits.shutdown),
    MEMBER(COUNT, sensor, limits.hysteresis),
    MEMBER(BOOL, sensor, unanswered),
    MEMBER(COUNT, sensor, throttle_count),
    MEMBER(COUNT, sensor, throttle_files),
    { 0 },
};

void sensors_clear(struct sensors *sensors)
{
    free(sensors->items);
    *sensors = (struct sensors){ 0 };
}

static int64_t past_limit(const struct sensor *sensor)
{
    return sensor->temp_mc - thermal_hot_from(&sensor->limits);
}

bool sensor_is_worse(const struct sensor *sensor, const struct sensor *than)
{
    return sensor->state > than->state ||
           (sensor->state == than->state && past_limit(sensor) > past_limit(than));
}

const struct sensor *sensors_worst(const struct sensors *sensors)
{
    const struct sensor *worst = NULL;

    for (size_t i = 0; i < sensors->count; i++)
        if (!worst || sensor_is_worse(&sensors->items[i], worst))
            worst = &sensors->items[i];
    return worst;
}

static int append_record(json_object *list, const struct sensor *sensor)
{
    json_object *record = json_object_new_object();
    int r = 0;

    keep_error(&r, doc_set_string(record, "id", sensor->id));
    keep_error(&r, doc_set_string(record, "label", sensor->label));
    keep_error(&r, doc_set_string(record, "state", thermal_state_name(sensor->state)));
    if (sensor->temp_mc)
        keep_error(&r, doc_set_int(record, "temp_mc", sensor->temp_mc));
    keep_error(&r, doc_set_known_int(record, "hot_mc", sensor->limits.hot));
    if (sensor->temp_mc && !sensor->limits.hot)
        keep_error(&r, doc_set_int(record, "assumed_hot_mc", thermal_hot_from(&sensor->limits)));
    keep_error(&r, doc_set_known_int(record, "critical_mc", sensor->limits.critical));
    if (sensor->throttling)
        keep_error(&r, doc_set_bool(record, "throttling", true));
    if (sensor->has_power)
        keep_error(&r, doc_set_int(record, "power_mw", sensor->power_mw));
    keep_error(&r, doc_set_known_string(record, "accelerator", sensor->accelerator));
    if (sensor->asleep)
        keep_error(&r, doc_set_bool(record, "asleep", true));
    return keep_error(&r, doc_append(list, record));
}

json_object *sensors_to_json(const struct sensors *sensors)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();

    for (size_t i = 0; i < sensors->count; i++)
        if (append_record(list, &sensors->items[i]) < 0)
            return NULL;
    return steal(list);
}

struct sensor *sensors_add(struct sensors *sensors, const struct sensor *sensor)
{
    if (array_grow(&sensors->items, sensors->count, sizeof *sensor) < 0)
        return NULL;
    sensors->items[sensors->count] = *sensor;
    return &sensors->items[sensors->count++];
}

size_t sensors_add_unread(struct sensors *sensors, const struct sensors *from, const char *source,
                          bool unanswered)
{
    size_t before = sensors->count;

    for (size_t i = 0; i < from->count; i++) {
        struct sensor copy = from->items[i];

        copy.temp_mc = copy.has_power = copy.throttling = copy.asleep = false;
        copy.unanswered = unanswered;
        if (streq(copy.source, source))
            sensors_add(sensors, &copy);
    }
    return sensors->count - before;
}

/* A list seldom changes, so the search begins at the `likely` place. */
static const struct sensor *find(const struct sensors *sensors, const char *id, size_t likely)
{
    for (size_t i = 0; i < sensors->count; i++) {
        const struct sensor *sensor = &sensors->items[(likely + i) % sensors->count];

        if (streq(sensor->id, id))
            return sensor;
    }
    return NULL;
}

static void set_state(struct sensor *sensor, const struct sensor *before)
{
    enum thermal_state last = before->by_temperature;

    thermal_limits_settle(&sensor->limits);
    if (!thermal_reading_is_real(sensor->temp_mc))
        sensor->temp_mc = 0;
    sensor->by_temperature =
        sensor->temp_mc ? thermal_judge(&sensor->limits, sensor->temp_mc, last) : last;

    /* One bad reading does not call off an alarm. A second does: the sensor has been turned off. */
    bool counts = sensor->temp_mc || (last >= THERMAL_WARM && !sensor->asleep &&
                                      (before->temp_mc || (sensor->unanswered && before->state)));
    enum thermal_state least = sensor->throttle_files ? THERMAL_NOMINAL : THERMAL_UNKNOWN;

    sensor->state = MAX(counts ? sensor->by_temperature : THERMAL_UNKNOWN,
                        sensor->throttling ? THERMAL_HOT : least);
}

void sensors_update(struct sensors *sensors, struct sensors *fresh, const struct sensors *alarms,
                    int64_t now, int64_t hold_usec)
{
    static const struct sensor unseen;

    for (size_t i = 0; i < fresh->count; i++) {
        struct sensor *sensor = &fresh->items[i];
        const struct sensor *before =
            find(sensors, sensor->id, i) ?: find(alarms, sensor->id, 0) ?: &unseen;
        bool rose = before->throttle_files == sensor->throttle_files &&
                    sensor->throttle_count > before->throttle_count;

        /* Throttling comes in bursts. Holding it for a while keeps the state from flapping. */
        sensor->throttled_until = rose ? now + hold_usec : before->throttled_until;
        sensor->throttling |= now < sensor->throttled_until;
        set_state(sensor, before);
    }
    sensors_clear(sensors);
    *sensors = *fresh;
    *fresh = (struct sensors){ 0 };
}

json_object *sensors_write(const struct sensors *sensors, enum thermal_state at_least)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();

    for (size_t i = 0; i < sensors->count; i++) {
        const struct sensor *sensor = &sensors->items[i];

        if (MIN(sensor->state, sensor->by_temperature) < at_least)
            continue;

        /* An alarm is only its state, so that the file need not follow the temperature. */
        struct sensor alarm = { 0 };
        json_object *record = json_object_new_object();
        TEXT_COPY(alarm.id, sensor->id);
        if (doc_append(list, record) < 0 ||
            members_write(record, members, at_least ? &alarm : sensor) < 0 ||
            doc_set_known_int(record, "state", sensor->by_temperature) < 0)
            return NULL;
    }
    return steal(list);
}

int sensors_read(json_object *list, struct sensors *sensors)
{
    DOC_FOREACH (record, list) {
        int64_t state = doc_int(record, "state");
        struct sensor sensor = { 0 };

        members_read(record, members, &sensor);
        sensor.state = sensor.by_temperature = state <= THERMAL_CRITICAL ? MAX(state, 0) : 0;
        if (!sensors_add(sensors, &sensor))
            return -ENOMEM;
    }
    return 0;
}
