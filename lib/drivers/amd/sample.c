/* amdgpu. Its memory files wake nothing; the rest put off its sleep. */
#include "drivers/amd/sample.h"

#include <inttypes.h>

#include "device/drm_usage.h"
#include "util/number.h"

#define KFD "/sys/class/kfd/kfd"

enum { NEAR_LIMIT_MC = 10000, FULL_PWM = 255 };

/* Where `indep_throttle_status` is. The other versions have none. From kgd_pp_interface.h. */
static const struct {
    unsigned format, first, last;
    size_t offset;
} layouts[] = {
    { 1, 3, 3, 112 },
    { 2, 2, 4, 120 },
};

int64_t amd_parse_causes(const unsigned char *table, size_t size, bool junction_is_hot)
{
    const uint64_t power = 0xff, current = 0xff0000, heat = 0xffff00000000, hotspot = 1ULL << 36;
    uint64_t bits = UINT64_MAX;

    FOREACH (layout, layouts)
        if (size >= layout->offset + sizeof bits && table[2] == layout->format &&
            table[3] >= layout->first && table[3] <= layout->last)
            memcpy(&bits, table + layout->offset, sizeof bits);
    if (bits == UINT64_MAX)
        return -1;
    /* RDNA 3 and 4 set this one at idle. */
    if (!junction_is_hot)
        bits &= ~hotspot;
    return (bits & power ? 1 << THROTTLE_POWER : 0) | (bits & current ? 1 << THROTTLE_CURRENT : 0) |
           (bits & heat ? 1 << THROTTLE_THERMAL : 0);
}

static bool junction_is_hot(struct gauge *gauge, const char *hwmon)
{
    int64_t now, limit;

    return root_read_int(gauge->root, TEXT("%s/temp2_input", hwmon), &now) == 0 &&
           root_read_int(gauge->root, TEXT("%s/temp2_crit", hwmon), &limit) == 0 && limit > 0 &&
           now >= limit - NEAR_LIMIT_MC;
}

static void read_causes(struct gauge *gauge, const char *hwmon)
{
    unsigned char table[256];

    int size = root_read_start(gauge->root, GAUGE_FILE(gauge, "gpu_metrics"), table, sizeof table);
    if (size < 0)
        return;

    int64_t causes = amd_parse_causes(table, (size_t)size, false);
    int64_t if_hot = amd_parse_causes(table, (size_t)size, true);
    sample_set(&gauge->sample, METRIC_THROTTLED,
               causes != if_hot && junction_is_hot(gauge, hwmon) ? if_hot : causes);
}

/* A card has a switch of its own, and the GPU's files describe the link to that. */
static bool is_on_the_card(struct root *root, const char *bridge, int steps_up)
{
    return root_line_is(root, TEXT("%s/vendor", bridge), "0x1002");
}

static void sample(struct gauge *gauge)
{
    const char *hwmon = gauge_find_hwmon(gauge);
    int64_t pwm;

    gauge_read(gauge, GAUGE_FILE(gauge, "gpu_busy_percent"), 1, METRIC_BUSY);
    gauge_link(gauge, is_on_the_card);
    if (!hwmon)
        return;
    gauge_hwmon(gauge, hwmon);
    gauge_read(gauge, TEXT("%s/freq1_input", hwmon), 1000000, METRIC_CLOCK);
    gauge_read(gauge, TEXT("%s/freq2_input", hwmon), 1000000, METRIC_MEM_CLOCK);
    if (root_read_int(gauge->root, TEXT("%s/pwm1", hwmon), &pwm) == 0 && pwm >= 0 &&
        pwm <= FULL_PWM)
        sample_set(&gauge->sample, METRIC_FAN_DRIVE, 100 * pwm / FULL_PWM);
    read_causes(gauge, hwmon);
}

/* -1 if it is not given, or is more than there is. */
static int64_t read_used(struct gauge *gauge, const char *pool)
{
    int64_t used, size = doc_int(gauge->device, TEXT("%s_bytes", pool));

    if (root_read_int(gauge->root, TEXT("%s/mem_info_%s_used", gauge->folder, pool), &used) < 0 ||
        used < 0 || used > (size ?: metrics[METRIC_MEM_USED].most))
        return -1;
    return used;
}

/* An APU has a carve-out, and a share of RAM that it can have only while RAM is free. */
static void sample_apu_memory(struct gauge *gauge, int64_t vram_size, int64_t vram_used)
{
    int64_t gtt_used = read_used(gauge, "gtt"), gtt_size = doc_int(gauge->device, "gtt_bytes");
    int64_t available = gauge_meminfo(gauge, "MemAvailable");

    if (gtt_used < 0 || (vram_size && vram_used < 0))
        return;
    vram_used = MAX(vram_used, 0);
    sample_set(&gauge->sample, METRIC_MEM_USED, vram_used + gtt_used);
    if (available >= 0 && gtt_size)
        sample_set(&gauge->sample, METRIC_MEM_FREE,
                   vram_size - vram_used + MIN(gtt_size - gtt_used, available));
}

static void sample_memory(struct gauge *gauge)
{
    int64_t size = doc_int(gauge->device, "vram_bytes"), used = read_used(gauge, "vram");

    if (doc_is(gauge->device, "kind", "gpu_integrated")) {
        sample_apu_memory(gauge, size, used);
        return;
    }
    sample_set(&gauge->sample, METRIC_MEM_USED, used);
    if (used >= 0 && size)
        sample_set(&gauge->sample, METRIC_MEM_FREE, size - used);
}

static int64_t property(const char *text, const char *key)
{
    char value[32];
    int64_t number = 0;

    if (text_field(text, key, ' ', value, sizeof value))
        parse_int(value, &number);
    return number;
}

/* The low three bits of the location are the function ORed with the partition. */
static bool is_node_of(const struct gauge *gauge, const char *properties)
{
    int64_t location = property(properties, "location_id");
    const char *slot = TEXT("%04x:%02x:%02x.", (unsigned)property(properties, "domain"),
                            (unsigned)(location >> 8 & 0xff), (unsigned)(location >> 3 & 0x1f));

    if (location)
        return startswith(doc_string(gauge->device, "bus_id"), slot);
    return doc_lists(gauge->device, "nodes",
                     TEXT("/dev/dri/renderD%" PRId64, property(properties, "drm_render_minor")));
}

/* One for each partition. Without memory, fewer. */
static struct strv kfd_ids(const struct gauge *gauge)
{
    cleanup(strv_clear) struct strv nodes =
        root_list_numbered(gauge->root, KFD "/topology/nodes", "");
    struct strv ids = { 0 };
    char id[32];

    STRV_FOREACH (node, &nodes) {
        cleanup(freep) char *text = NULL;

        if (root_read_text(gauge->root, TEXT(KFD "/topology/nodes/%s/properties", node), &text) ==
                0 &&
            is_node_of(gauge, text) &&
            ROOT_READ_LINE(gauge->root, TEXT(KFD "/topology/nodes/%s/gpu_id", node), id) == 0)
            strv_add(&ids, id);
    }
    return ids;
}

static void add_kfd_process(json_object *processes, int64_t pid, int64_t bytes)
{
    json_object *entry = users_entry(processes, pid);

    if (!entry)
        return;
    /* Its DRM client may tell of the same memory, and tells nothing of ROCm's work. */
    doc_set_int(entry, "mem_bytes", MAX(bytes, doc_int(entry, "mem_bytes")));
    if (!doc_int(entry, "busy_percent"))
        json_object_object_del(entry, "busy_percent");
}

static void add_processes(struct gauge *gauge, json_object *processes)
{
    cleanup(strv_clear) struct strv pids = root_list_numbered(gauge->root, KFD "/proc", "");
    cleanup(strv_clear) struct strv ids = pids.count ? kfd_ids(gauge) : (struct strv){ 0 };

    STRV_FOREACH (name, &pids) {
        int64_t pid, bytes, sum = 0;

        STRV_FOREACH (id, &ids)
            if (root_read_int(gauge->root, TEXT(KFD "/proc/%s/vram_%s", name, id), &bytes) == 0 &&
                bytes > 0 && bytes <= metrics[METRIC_MEM_USED].most)
                sum += bytes;
        /* A process has a file for every GPU, used or not. */
        if (sum && parse_int(name, &pid) == 0)
            add_kfd_process(processes, pid, sum);
    }
}

const struct gauges amd_gauges = {
    .sample = sample,
    .sample_quietly = sample_memory,
    .add_processes = add_processes,
};
