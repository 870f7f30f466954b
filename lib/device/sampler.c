#include "device/sampler.h"

#include "device/hwmon.h"
#include "host/memory.h"

/* What a short boost may add to twice the limit. */
enum { POWER_MARGIN_MW = 30000, MOST_FANS = 8 };

/* All ones, in a register of 16 or 32 bits, is how firmware says that it does not know. */
static bool is_sentinel(int64_t value)
{
    return value == UINT16_MAX || value == UINT32_MAX;
}

bool sampler_read(struct sampler *sampler, const char *path, int64_t per_unit, enum metric metric)
{
    int64_t value;

    if (sampler->groups & metrics[metric].groups &&
        root_read_int(sampler->root, path, &value) == 0 && !is_sentinel(value) &&
        (value >= 0 || metrics[metric].least < 0))
        sample_set(&sampler->sample, metric, value / per_unit);
    return sampler->sample.known[metric];
}

bool sampler_count(struct sampler *sampler, const char *path, int64_t factor, enum counter counter)
{
    int64_t value;

    if (!(sampler->groups & GROUP_LOAD) || root_read_int(sampler->root, path, &value) < 0 ||
        value < 0 || value > INT64_MAX / factor)
        return false;
    sampler->counters.values[counter] = value * factor;
    sampler->counters.usec = now_usec(CLOCK_MONOTONIC);
    return true;
}

void sampler_read_shared_memory(struct sampler *sampler)
{
    if (sampler->groups & GROUP_LOAD && device_is_integrated(sampler->device))
        sample_set(&sampler->sample, METRIC_MEM_FREE,
                   memory_read_meminfo(sampler->root, "MemAvailable"));
}

void sampler_read_devfreq(struct sampler *sampler)
{
    const char *folder = SAMPLER_FILE(sampler, "devfreq");
    cleanup(strv_clear) struct strv names = root_list(sampler->root, folder, "");

    if (names.count && sampler->device->path[0])
        sampler_read(sampler, TEXT("%s/%s/cur_freq", folder, names.items[0]), 1000000,
                     METRIC_CLOCK);
}

/* Its number changes when the driver binds anew. False if it has none. */
static bool find_hwmon(struct sampler *sampler, char ret_name[32])
{
    cleanup(strv_clear) struct strv folders =
        root_list_numbered(sampler->root, SAMPLER_FILE(sampler, "hwmon"), "hwmon");
    const char *tile_chips = sampler->device->driver->tile_chips;

    STRV_FOREACH (folder, &folders) {
        const char *path = TEXT("%s/hwmon/%s", sampler->device->path, folder);

        *ret_name = '\0';
        root_read_line(sampler->root, TEXT("%s/name", path), ret_name, 32);
        if (!tile_chips || !startswith(ret_name, tile_chips))
            return TEXT_FORMAT(sampler->hwmon, "%s", path);
    }
    return false;
}

/* A first channel is the board or the chip's edge. Some have only the second, the package. */
static void read_temperatures(struct sampler *sampler, const char *chip_name,
                              const struct strv *ignored)
{
    static const struct chip_limits usual = { NULL, "crit", "emergency" };
    const struct chip_limits *own = &sampler->device->driver->chip_limits;
    struct sensor_reader reader = { sampler->root, ignored };

    TEXT_COPY(reader.source, sampler->device->id);
    hwmon_read_channels(&reader, streq(own->chip, chip_name) ? own : &usual, sampler->hwmon);
    sampler->sensors = reader.list;

    for (size_t i = reader.list.count; i-- > 0;) {
        struct sensor *sensor = &reader.list.items[i];

        if (is_sentinel(sensor->temp_mc))
            sensor->temp_mc = 0;
        if (thermal_reading_is_real(sensor->temp_mc) &&
            text_has_word("temp1 temp2", basename(sensor->id)))
            sample_set(&sampler->sample, METRIC_TEMP, sensor->temp_mc);
        if (text_has_word("mem vram", sensor->label))
            sample_set(&sampler->sample, METRIC_MEM_TEMP, sensor->temp_mc);
    }
}

static void read_first(struct sampler *sampler, const char *names, enum metric metric)
{
    char *cursor = TEXT("%s", names);

    for (const char *name; (name = text_next_word(&cursor));)
        if (sampler_read(sampler, TEXT("%s/%s", sampler->hwmon, name), 1000, metric))
            return;
}

static void read_fans_and_energy(struct sampler *sampler)
{
    int64_t *microjoules = &sampler->counters.values[COUNTER_MICROJOULES], rpm;

    for (int i = 1;
         i <= MOST_FANS &&
         root_read_int(sampler->root, TEXT("%s/fan%d_input", sampler->hwmon, i), &rpm) == 0;
         i++)
        if (rpm >= sample_get(&sampler->sample, METRIC_FAN))
            sample_set(&sampler->sample, METRIC_FAN, rpm);
    if (sampler->sample.known[METRIC_POWER])
        return;

    /* A counter that the board does not feed stays at 0. */
    for (int i = 1; i <= 2 && *microjoules <= 0; i++)
        sampler_count(sampler, TEXT("%s/energy%d_input", sampler->hwmon, i), 1,
                      COUNTER_MICROJOULES);
    if (*microjoules == 0)
        *microjoules = -1;
    sample_set(&sampler->sample, METRIC_ENERGY, *microjoules / 1000);
}

void sampler_read_hwmon(struct sampler *sampler, const struct strv *ignored_sensors)
{
    char name[32];

    if (!sampler_wants(sampler, GROUP_THERMAL) || !sampler->device->path[0] ||
        !find_hwmon(sampler, name))
        return;
    read_temperatures(sampler, name, ignored_sensors);
    read_first(sampler, "power1_average power1_input", METRIC_POWER);
    read_first(sampler, "power1_cap power1_max power2_cap power2_max", METRIC_POWER_LIMIT);
    if (sampler->groups & GROUP_LOAD)
        read_fans_and_energy(sampler);
}

/* Per microsecond. Below 0 if it is missing or was reset, or stands still as a snapshot's does. */
static double rate(const struct sampler *sampler, const struct counters *before,
                   enum counter counter)
{
    int64_t old = before->values[counter], new = sampler->counters.values[counter];

    if (old < 0 || new < old || (new == old && !root_is_live(sampler->root)))
        return -1;
    return (double)(new - old) / (double)MAX(sampler->counters.usec - before->usec, 1);
}

void sampler_take_rates(struct sampler *sampler, const struct counters *before)
{
    /* The two clocks are not read at one instant, so a share can pass 1 by a little. */
    const double most_share = 1.5, most_watts = 1e6;
    double busy = rate(sampler, before, COUNTER_BUSY_USEC);
    double idle = rate(sampler, before, COUNTER_IDLE_USEC);
    double watts = rate(sampler, before, COUNTER_MICROJOULES);

    if (idle >= 0 && idle <= most_share)
        busy = 1 - MIN(idle, 1);
    if (busy >= 0 && busy <= most_share)
        sample_set(&sampler->sample, METRIC_BUSY, (int64_t)(100 * MIN(busy, 1) + 0.5));
    if (watts > 0 && watts < most_watts)
        sample_set(&sampler->sample, METRIC_POWER, (int64_t)(1000 * watts));
}

void sample_drop_absurd(struct sample *sample, const struct device *device)
{
    int64_t limit = sample_get(sample, METRIC_POWER_LIMIT);

    if (!thermal_reading_is_real(sample_get(sample, METRIC_TEMP)))
        sample_forget(sample, METRIC_TEMP);
    if (limit && sample_get(sample, METRIC_POWER) > 2 * limit + POWER_MARGIN_MW)
        sample_forget(sample, METRIC_POWER);

    /* One that shares the machine's memory may use more than the one pool that is its size. */
    if (device->mem_bytes && !device_is_integrated(device) &&
        MAX(sample_get(sample, METRIC_MEM_USED), sample_get(sample, METRIC_MEM_FREE)) >
            device->mem_bytes) {
        sample_forget(sample, METRIC_MEM_USED);
        sample_forget(sample, METRIC_MEM_FREE);
    }
}
