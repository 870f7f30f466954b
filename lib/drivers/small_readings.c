#include "drivers/small_readings.h"

#include "device/drivers.h"
#include "util/number.h"

const struct gauges devfreq_gauges = { .sample_quietly = gauge_plain, .totals_from_clients = true };

static void sample_intel_npu(struct gauge *gauge)
{
    gauge_count(gauge, GAUGE_FILE(gauge, "npu_busy_time_us"), 1, COUNTER_BUSY_USEC);
    gauge_read(gauge, GAUGE_FILE(gauge, "npu_memory_utilization"), 1, METRIC_MEM_USED);
    gauge_read(gauge, GAUGE_FILE(gauge, "npu_current_frequency_mhz"), 1, METRIC_CLOCK);
}

const struct gauges intel_npu_gauges = { .sample_quietly = sample_intel_npu };

/* "NPU load:  Core0: 52%, Core1:  0%," or "NPU load: 52%", for root alone. We give the mean. */
static void sample_rknpu(struct gauge *gauge)
{
    char line[256], *cursor = line;
    int64_t sum = 0, cores = 0, percent;

    gauge_devfreq(gauge);
    if (ROOT_READ_LINE(gauge->root, "/sys/kernel/debug/rknpu/load", line) < 0)
        return;
    for (char *word; (word = text_next_word(&cursor));) {
        if (!strchr(word, '%'))
            continue;
        *strchr(word, '%') = '\0';
        if (parse_int(strchr(word, ':') ? strrchr(word, ':') + 1 : word, &percent) < 0 ||
            percent < 0 || percent > 100)
            return;
        sum += percent;
        cores++;
    }
    if (cores)
        sample_set(&gauge->sample, METRIC_BUSY, sum / cores);
}

const struct gauges rknpu_gauges = { .sample_quietly = sample_rknpu };

/* Rows of "queue timestamp jobs runtime", in ns. Rendering and computing take turns on the cores.
 */
static void sample_v3d(struct gauge *gauge)
{
    int64_t *busy_usec = &gauge->counters.values[COUNTER_BUSY_USEC], nsec;
    cleanup(freep) char *text = NULL;

    gauge_plain(gauge);
    if (root_read_text(gauge->root, GAUGE_FILE(gauge, "gpu_stats"), &text) < 0)
        return;
    for (char *rest = text, *line; (line = text_next_line(&rest));) {
        const char *words[4];

        FOREACH (word, words)
            *word = text_next_word(&line) ?: "";
        if (text_has_word("render csd", words[0]) && parse_int(words[3], &nsec) == 0 && nsec >= 0 &&
            *busy_usec < INT64_MAX / 2)
            *busy_usec = MAX(*busy_usec, 0) + nsec / 1000;
    }
}

const struct gauges v3d_gauges = { .sample_quietly = sample_v3d, .totals_from_clients = true };

/* It serves readings alone: a scan has nothing to ask of these drivers. */
static const struct tool npu_query = { .topic = "npu", .in_helper = true };

static bool ask_ioctl(json_object *device, bool with_processes, char ret_line[TEXT_SIZE])
{
    const char *node = json_object_get_string(doc_at(doc_get(device, "nodes"), 0));
    const char *driver = doc_string(device, "driver");

    return node &&
           (doc_is(device, "driver", "amdxdna") || doc_is(device, "driver", "habanalabs")) &&
           text_format(ret_line, TEXT_SIZE, "drm %s %s %s", doc_string(device, "bus_id"), driver,
                       node);
}

const struct gauges amd_npu_gauges = {
    .tool = &npu_query,
    .ask_helper = ask_ioctl,
    .totals_from_clients = true,
};

/* Its hwmon's power is in a unit that is not documented, so the ioctl's is taken. */
static void sample_gaudi(struct gauge *gauge)
{
    const char *hwmon = gauge_find_hwmon(gauge);

    if (hwmon)
        gauge_read(gauge, TEXT("%s/temp1_input", hwmon), 1, METRIC_TEMP);
    gauge_read(gauge, GAUGE_FILE(gauge, "clk_cur_freq_mhz"), 1, METRIC_CLOCK);
    gauge_read(gauge, GAUGE_FILE(gauge, "max_power"), 1, METRIC_POWER_LIMIT);
    gauge_link(gauge, NULL);
}

const struct gauges gaudi_gauges = {
    .sample = sample_gaudi,
    .tool = &npu_query,
    .ask_helper = ask_ioctl,
};
