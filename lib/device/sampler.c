#include "device/sampler.h"

#include "util/number.h"
#include "util/pci_address.h"

/* What a short boost may add to twice the limit. */
enum { POWER_MARGIN_MW = 30000, MOST_FANS = 8, MOST_BRIDGES = 8 };

bool gauge_read(struct gauge *gauge, const char *path, int64_t per_unit, enum metric metric)
{
    int64_t value;

    /* All ones, in a register of 16 or 32 bits, is how firmware says that it does not know. */
    if (root_read_int(gauge->root, path, &value) == 0 && value != UINT16_MAX &&
        value != UINT32_MAX && (value >= 0 || metrics[metric].least < 0))
        sample_set(&gauge->sample, metric, value / per_unit);
    return sample_knows(&gauge->sample, metric);
}

bool gauge_count(struct gauge *gauge, const char *path, int64_t factor, enum counter counter)
{
    int64_t value;

    if (root_read_int(gauge->root, path, &value) < 0 || value < 0 || value > INT64_MAX / factor)
        return false;
    gauge->counters.values[counter] = value * factor;
    gauge->counters.usec = now_usec(CLOCK_MONOTONIC);
    return true;
}

bool gauge_find(const struct gauge *gauge, const char *parent, const char *prefix,
                char ret_folder[TEXT_SIZE])
{
    cleanup(strv_clear) struct strv names =
        root_list_numbered(gauge->root, GAUGE_FILE(gauge, parent), prefix);

    if (names.count)
        text_format(ret_folder, TEXT_SIZE, "%s/%s/%s", gauge->folder, parent, names.items[0]);
    return names.count;
}

/* Its number changes when the driver binds anew. */
const char *gauge_find_hwmon(struct gauge *gauge)
{
    return (gauge->hwmon[0] && root_exists(gauge->root, gauge->hwmon)) ||
                   gauge_find(gauge, "hwmon", "hwmon", gauge->hwmon)
               ? gauge->hwmon
               : NULL;
}

static void read_first(struct gauge *gauge, const char *folder, const char *names, int64_t per_unit,
                       enum metric metric)
{
    char *cursor = TEXT("%s", names);

    for (const char *name; (name = text_next_word(&cursor));)
        if (gauge_read(gauge, TEXT("%s/%s", folder, name), per_unit, metric))
            return;
}

static void read_fans(struct gauge *gauge, const char *folder)
{
    int64_t rpm;

    for (int i = 1;
         i <= MOST_FANS && root_read_int(gauge->root, TEXT("%s/fan%d_input", folder, i), &rpm) == 0;
         i++)
        if (rpm >= sample_get(&gauge->sample, METRIC_FAN))
            sample_set(&gauge->sample, METRIC_FAN, rpm);
}

/* A first channel is the board or the chip's edge. Some have only the second, the package. */
void gauge_hwmon(struct gauge *gauge, const char *folder)
{
    int64_t *microjoules = &gauge->counters.values[COUNTER_MICROJOULES];

    read_first(gauge, folder, "temp1_input temp2_input", 1, METRIC_TEMP);
    read_first(gauge, folder, "power1_average power1_input", 1000, METRIC_POWER);
    read_first(gauge, folder, "power1_cap power1_max power2_cap power2_max", 1000,
               METRIC_POWER_LIMIT);
    read_fans(gauge, folder);
    if (sample_knows(&gauge->sample, METRIC_POWER))
        return;
    /* A counter that the board does not feed stays at 0. */
    for (int i = 1; i <= 2 && *microjoules <= 0; i++)
        gauge_count(gauge, TEXT("%s/energy%d_input", folder, i), 1, COUNTER_MICROJOULES);
    if (*microjoules == 0)
        *microjoules = -1;
    sample_set(&gauge->sample, METRIC_ENERGY, *microjoules / 1000);
}

void gauge_devfreq(struct gauge *gauge)
{
    cleanup(strv_clear) struct strv names =
        root_list(gauge->root, GAUGE_FILE(gauge, "devfreq"), "");

    if (names.count)
        gauge_read(gauge, TEXT("%s/devfreq/%s/cur_freq", gauge->folder, names.items[0]), 1000000,
                   METRIC_CLOCK);
}

static void find_link(struct gauge *gauge, bool (*is_own)(struct root *, const char *, int))
{
    char path[TEXT_SIZE], bus_id[32];

    TEXT_COPY(gauge->link_folder, gauge->folder);
    if (!is_own || root_resolve(gauge->root, gauge->folder, path) < 0)
        return;
    for (int steps = 1; steps <= MOST_BRIDGES && strrchr(path, '/'); steps++) {
        *strrchr(path, '/') = '\0';
        if (!bus_id_parse(basename(path), bus_id) || !is_own(gauge->root, path, steps))
            return;
        TEXT_COPY(gauge->link_folder, path);
    }
}

void gauge_link(struct gauge *gauge, bool (*is_own)(struct root *, const char *, int))
{
    static const int64_t speeds[] = { 2, 5, 8, 16, 32, 64, 128 }; /* whole GT/s, by generation */
    char line[64];

    /* Within a chip there is no link, whatever the files say. */
    if (!doc_get(gauge->device, "bus_id") || doc_is(gauge->device, "kind", "gpu_integrated"))
        return;
    if (!gauge->link_folder[0])
        find_link(gauge, is_own);
    if (ROOT_READ_LINE(gauge->root, TEXT("%s/current_link_speed", gauge->link_folder), line) < 0)
        return;
    FOREACH (speed, speeds)
        if (strtoll(line, NULL, 10) == *speed)
            sample_set(&gauge->sample, METRIC_LINK_GEN, speed - speeds + 1);
    gauge_read(gauge, TEXT("%s/current_link_width", gauge->link_folder), 1, METRIC_LINK_WIDTH);
}

int64_t gauge_meminfo(const struct gauge *gauge, const char *key)
{
    cleanup(freep) char *text = NULL;
    char value[64], *cursor = value;
    int64_t kib;

    if (root_read_text(gauge->root, "/proc/meminfo", &text) < 0 ||
        !text_field(text, key, ':', value, sizeof value) ||
        parse_int(text_next_word(&cursor) ?: "", &kib) < 0 || kib < 0 || kib > INT64_MAX / KIB)
        return -1;
    return kib * KIB;
}

void gauge_plain(struct gauge *gauge)
{
    if (doc_is(gauge->device, "kind", "gpu_integrated"))
        sample_set(&gauge->sample, METRIC_MEM_FREE, gauge_meminfo(gauge, "MemAvailable"));
    if (!gauge->folder[0])
        return;
    if (gauge_find_hwmon(gauge))
        gauge_hwmon(gauge, gauge->hwmon);
    gauge_devfreq(gauge);
    gauge_link(gauge, NULL);
}

const struct gauges plain_gauges = { .sample = gauge_plain };

/* Per microsecond. Below 0 if it is missing or was reset, or stands still as a snapshot's does. */
static double rate(const struct gauge *gauge, const struct counters *before, enum counter counter)
{
    int64_t old = before->values[counter], new = gauge->counters.values[counter];

    if (old < 0 || new < old || (new == old && !root_is_live(gauge->root)))
        return -1;
    return (double)(new - old) / (double)MAX(gauge->counters.usec - before->usec, 1);
}

void gauge_take_rates(struct gauge *gauge, const struct counters *before)
{
    /* The two clocks are not read at one instant, so a share can pass 1 by a little. */
    const double most_share = 1.5, most_watts = 1e6;
    double busy = rate(gauge, before, COUNTER_BUSY_USEC);
    double idle = rate(gauge, before, COUNTER_IDLE_USEC);
    double watts = rate(gauge, before, COUNTER_MICROJOULES);

    if (idle >= 0 && idle <= most_share)
        busy = 1 - MIN(idle, 1);
    if (busy >= 0 && busy <= most_share)
        sample_set(&gauge->sample, METRIC_BUSY, (int64_t)(100 * MIN(busy, 1) + 0.5));
    if (watts > 0 && watts < most_watts)
        sample_set(&gauge->sample, METRIC_POWER, (int64_t)(1000 * watts));
}

void gauge_drop_absurd(struct gauge *gauge)
{
    struct sample *sample = &gauge->sample;
    int64_t limit = sample_get(sample, METRIC_POWER_LIMIT);
    int64_t size = doc_int(gauge->device, "mem_bytes");

    if (limit && sample_get(sample, METRIC_POWER) > 2 * limit + POWER_MARGIN_MW)
        sample_forget(sample, METRIC_POWER);
    /* One that shares the machine's memory may use more than the one pool that is its size. */
    if (size && !doc_is(gauge->device, "kind", "gpu_integrated") &&
        MAX(sample_get(sample, METRIC_MEM_USED), sample_get(sample, METRIC_MEM_FREE)) > size) {
        sample_forget(sample, METRIC_MEM_USED);
        sample_forget(sample, METRIC_MEM_FREE);
    }
}
