/* i915 and xe. Neither has a file for load or power, only counters of idle time and of energy. */
#include "drivers/intel/sample.h"

/* Below the card's folder in drm/ for i915, and below the device's for xe. */
struct files {
    const char *clock, *idle_ms, *throttling, *reason_prefix;
};

static const struct files i915_files = {
    "gt_act_freq_mhz",
    "gt/gt0/rc6_residency_ms",
    "gt/gt0/throttle_reason_status",
    "gt/gt0/throttle_reason_",
};

static const struct files xe_files = {
    "tile0/gt0/freq0/act_freq",
    "tile0/gt0/gtidle/idle_residency_ms",
    "tile0/gt0/freq0/throttle/status",
    "tile0/gt0/freq0/throttle/reason_",
};

static const struct {
    const char *name;
    enum throttle cause;
} reasons[] = {
    { "pl1", THROTTLE_POWER },       { "pl2", THROTTLE_POWER },
    { "pl4", THROTTLE_POWER },       { "thermal", THROTTLE_THERMAL },
    { "prochot", THROTTLE_THERMAL }, { "ratl", THROTTLE_THERMAL },
    { "vr_tdc", THROTTLE_CURRENT },  { "vr_thermalert", THROTTLE_THERMAL },
};

static void read_causes(struct gauge *gauge, const char *folder, const struct files *files)
{
    int64_t causes = 0, value;

    if (root_line_is(gauge->root, TEXT("%s/%s", folder, files->throttling), "0")) {
        sample_set(&gauge->sample, METRIC_THROTTLED, 0);
        return;
    }
    FOREACH (reason, reasons) {
        if (root_read_int(gauge->root, TEXT("%s/%s%s", folder, files->reason_prefix, reason->name),
                          &value) < 0)
            continue;
        causes |= value == 1 ? 1 << reason->cause : 0;
        sample_set(&gauge->sample, METRIC_THROTTLED, causes);
    }
}

/* i915 also has a chip for each tile, "i915_gtN", with that tile's share of the energy. */
static void read_hwmon(struct gauge *gauge)
{
    cleanup(strv_clear) struct strv names =
        root_list_numbered(gauge->root, GAUGE_FILE(gauge, "hwmon"), "hwmon");

    STRV_FOREACH (name, &names) {
        const char *folder = TEXT("%s/hwmon/%s", gauge->folder, name);
        char chip[32] = "";

        ROOT_READ_LINE(gauge->root, TEXT("%s/name", folder), chip);
        if (!startswith(chip, "i915_gt")) {
            gauge_hwmon(gauge, folder);
            return;
        }
    }
}

/* The root port may be Intel's too, so only the count tells it from the card's own switch. */
static bool is_on_the_card(struct root *root, const char *bridge, int steps_up)
{
    return steps_up <= 2 && root_line_is(root, TEXT("%s/vendor", bridge), "0x8086");
}

static void read_link(struct gauge *gauge)
{
    gauge_link(gauge, is_on_the_card);
    /* In a guest the switch is hidden, and the GPU's own files always say 2.5 GT/s x1. */
    if (streq(gauge->link_folder, gauge->folder)) {
        sample_forget(&gauge->sample, METRIC_LINK_GEN);
        sample_forget(&gauge->sample, METRIC_LINK_WIDTH);
    }
}

static void sample(struct gauge *gauge)
{
    bool is_xe = doc_is(gauge->device, "driver", "xe");
    const struct files *files = is_xe ? &xe_files : &i915_files;
    char folder[TEXT_SIZE];

    TEXT_COPY(folder, gauge->folder);
    /* The clock comes first, since the other reads raise it. */
    if (is_xe || gauge_find(gauge, "drm", "card", folder)) {
        gauge_read(gauge, TEXT("%s/%s", folder, files->clock), 1, METRIC_CLOCK);
        read_causes(gauge, folder, files);
        /* Where the idle state is switched off, its counter stays at 0 whatever the load. */
        if (gauge_count(gauge, TEXT("%s/%s", folder, files->idle_ms), 1000, COUNTER_IDLE_USEC) &&
            !gauge->counters.values[COUNTER_IDLE_USEC])
            gauge->counters.values[COUNTER_IDLE_USEC] = -1;
    }
    read_hwmon(gauge);
    read_link(gauge);
}

static void sample_shared_memory(struct gauge *gauge)
{
    if (doc_is(gauge->device, "kind", "gpu_integrated"))
        sample_set(&gauge->sample, METRIC_MEM_FREE, gauge_meminfo(gauge, "MemAvailable"));
}

static bool ask_helper(json_object *device, bool with_processes, char ret_line[TEXT_SIZE])
{
    const char *node = json_object_get_string(doc_at(doc_get(device, "nodes"), 0));

    /* A card whose size the helper could not learn will not tell its use either. */
    return node && doc_is(device, "kind", "gpu_discrete") && doc_int(device, "mem_bytes") &&
           text_format(ret_line, TEXT_SIZE, "drm %s %s %s", doc_string(device, "bus_id"),
                       doc_string(device, "driver"), node);
}

const struct gauges intel_gauges = {
    .sample = sample,
    .sample_quietly = sample_shared_memory,
    .ask_helper = ask_helper,
    .totals_from_clients = true,
    .waking_clients = "xe",
};

const struct gauges intel_max_gauges = { .sample = sample };
