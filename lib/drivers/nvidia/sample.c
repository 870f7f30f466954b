/* NVIDIA: NVML under its own driver, hwmon under nouveau, and nvgpu's files on a Jetson. */
#include "drivers/nvidia/sample.h"

#define THERMAL_FOLDER "/sys/class/thermal"

enum { NEAR_LIMIT_MC = 10000 };

static bool has_nvml(json_object *device)
{
    return text_has_word("nvidia dxgkrnl", doc_string(device, "driver")) &&
           doc_get(device, "bus_id");
}

static void sample(struct gauge *gauge)
{
    if (!has_nvml(gauge->device))
        gauge_plain(gauge);
}

static bool ask_helper(json_object *device, bool with_processes, char ret_line[TEXT_SIZE])
{
    return has_nvml(device) &&
           text_format(ret_line, TEXT_SIZE, "nvml %s %s", doc_string(device, "bus_id"),
                       with_processes ? "processes" : "values");
}

static void take_answer(struct gauge *gauge, json_object *answer)
{
    struct sample *sample = &gauge->sample;
    int64_t limit = doc_int(answer, "max_mc") ?: doc_int(answer, "slowdown_mc");

    /* What a lost card said before it turned out to be lost is not to be believed. */
    if (doc_int(answer, "status")) {
        *sample = (struct sample){ 0 };
        return;
    }
    /* Laptops also give the softer sign of heat under a power limit, and just after waking. */
    if (doc_int(answer, "may_be_throttling") && limit &&
        sample_get(sample, METRIC_TEMP) >= limit - NEAR_LIMIT_MC)
        sample_set(sample, METRIC_THROTTLED,
                   sample_get(sample, METRIC_THROTTLED) | 1 << THROTTLE_THERMAL);
    if (!doc_is(gauge->device, "kind", "gpu_integrated"))
        return;
    sample_forget(sample, METRIC_MEM_FREE);
    sample_set(sample, METRIC_MEM_FREE, gauge_meminfo(gauge, "MemAvailable"));
    sample_forget(sample, METRIC_LINK_GEN);
    sample_forget(sample, METRIC_LINK_WIDTH);
    /* Thor's clock is not in NVML. */
    if (!sample_knows(sample, METRIC_CLOCK))
        gauge_read(gauge, "/sys/class/devfreq/gpu-gpc-0/cur_freq", 1000000, METRIC_CLOCK);
}

const struct gauges nvidia_gauges = {
    .sample = sample,
    .ask_helper = ask_helper,
    .take_answer = take_answer,
    .helper_lists_processes = true,
    /* The driver sleeps after two idle checks, 5 s apart. */
    .idle_usec = 10 * USEC_PER_SEC,
};

static void read_gpu_zone(struct gauge *gauge)
{
    cleanup(strv_clear) struct strv zones =
        root_list_numbered(gauge->root, THERMAL_FOLDER, "thermal_zone");
    char type[32];

    STRV_FOREACH (zone, &zones)
        if (ROOT_READ_LINE(gauge->root, TEXT(THERMAL_FOLDER "/%s/type", zone), type) == 0 &&
            startswith(text_lower(type), "gpu-therm"))
            gauge_read(gauge, TEXT(THERMAL_FOLDER "/%s/temp", zone), 1, METRIC_TEMP);
}

/* There is no power: the board's rails feed the GPU together with the CPU or the rest of the SoC.
 */
static void sample_tegra(struct gauge *gauge)
{
    if (gauge->folder[0]) {
        gauge_read(gauge, GAUGE_FILE(gauge, "load"), 10, METRIC_BUSY);
        gauge_devfreq(gauge);
    }
    read_gpu_zone(gauge);
}

static void sample_tegra_memory(struct gauge *gauge)
{
    sample_set(&gauge->sample, METRIC_MEM_USED, gauge_meminfo(gauge, "NvMapMemUsed"));
    sample_set(&gauge->sample, METRIC_MEM_FREE, gauge_meminfo(gauge, "MemAvailable"));
}

const struct gauges tegra_gauges = {
    .sample = sample_tegra,
    .sample_quietly = sample_tegra_memory,
};
