#include "drivers/amd/amd.h"

#include "device/pcie.h"
#include "drivers/amd/kfd.h"
#include "host/memory.h"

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

static bool junction_is_hot(struct sampler *sampler, const char *hwmon)
{
    int64_t now, limit;

    return root_read_int(sampler->root, TEXT("%s/temp2_input", hwmon), &now) == 0 &&
           root_read_int(sampler->root, TEXT("%s/temp2_crit", hwmon), &limit) == 0 && limit > 0 &&
           now >= limit - NEAR_LIMIT_MC;
}

static void read_causes(struct sampler *sampler, const char *hwmon)
{
    unsigned char table[256];

    int size =
        root_read_start(sampler->root, SAMPLER_FILE(sampler, "gpu_metrics"), table, sizeof table);
    if (size < 0)
        return;

    int64_t causes = amd_parse_causes(table, (size_t)size, false);
    int64_t if_hot = amd_parse_causes(table, (size_t)size, true);
    sample_set(&sampler->sample, METRIC_THROTTLED,
               causes != if_hot && junction_is_hot(sampler, hwmon) ? if_hot : causes);
}

/* -1 if it is not given, or is more than there is. */
static int64_t read_used(struct sampler *sampler, const char *pool, int64_t size)
{
    int64_t used;

    if (root_read_int(sampler->root, TEXT("%s/mem_info_%s_used", sampler->device->path, pool),
                      &used) < 0 ||
        used < 0 || used > (size ?: metrics[METRIC_MEM_USED].most))
        return -1;
    return used;
}

/* An APU has a carve-out, and a share of RAM that it can have only while RAM is free. */
static void sample_apu_memory(struct sampler *sampler, int64_t vram_size, int64_t vram_used)
{
    int64_t gtt_used = read_used(sampler, "gtt", sampler->device->gtt_bytes),
            gtt_size = sampler->device->gtt_bytes;
    int64_t available = memory_read_meminfo(sampler->root, "MemAvailable");

    if (gtt_used < 0 || (vram_size && vram_used < 0))
        return;
    vram_used = MAX(vram_used, 0);
    sample_set(&sampler->sample, METRIC_MEM_USED, vram_used + gtt_used);
    if (available >= 0 && gtt_size)
        sample_set(&sampler->sample, METRIC_MEM_FREE,
                   vram_size - vram_used + MIN(gtt_size - gtt_used, available));
}

static void sample_memory(struct sampler *sampler)
{
    int64_t size = sampler->device->vram_bytes, used = read_used(sampler, "vram", size);

    if (device_is_integrated(sampler->device)) {
        sample_apu_memory(sampler, size, used);
        return;
    }
    sample_set(&sampler->sample, METRIC_MEM_USED, used);
    if (used >= 0 && size)
        sample_set(&sampler->sample, METRIC_MEM_FREE, size - used);
}

static void sample_load(struct sampler *sampler)
{
    const char *hwmon = sampler->hwmon;
    int64_t pwm;

    sampler_read(sampler, SAMPLER_FILE(sampler, "gpu_busy_percent"), 1, METRIC_BUSY);

    /* Some Raven and Picasso APUs say 100 whatever they do. */
    if (sample_get(&sampler->sample, METRIC_BUSY) == 100 &&
        text_has_word("1002:15dd 1002:15d8", sampler->device->pci_id))
        sample_forget(&sampler->sample, METRIC_BUSY);
    pcie_sample_link(sampler);
    if (!*hwmon)
        return;

    sampler_read(sampler, TEXT("%s/freq1_input", hwmon), 1000000, METRIC_CLOCK);
    sampler_read(sampler, TEXT("%s/freq2_input", hwmon), 1000000, METRIC_MEM_CLOCK);
    if (root_read_int(sampler->root, TEXT("%s/pwm1", hwmon), &pwm) == 0 && pwm >= 0 &&
        pwm <= FULL_PWM)
        sample_set(&sampler->sample, METRIC_FAN_DRIVE, 100 * pwm / FULL_PWM);
}

void amd_sample(struct sampler *sampler)
{
    if (sampler->groups & GROUP_LOAD)
        sample_memory(sampler);
    if (sampler_wants(sampler, GROUP_LOAD))
        sample_load(sampler);
    if (sampler->hwmon[0])
        read_causes(sampler, sampler->hwmon);
    if (sampler->groups & GROUP_COUNTERS)
        amd_sample_ras(sampler);
    kfd_sample(sampler);
}
