/* Intel's NPUs. */
#include "device/drivers.h"
#include "device/plain.h"

// clang-format off
static const struct pci_model models[] = {
    { 0x8086, 0x643e, 0x643e, "Intel NPU (Lunar Lake)" },
    { 0x8086, 0x7d1d, 0x7d1d, "Intel NPU (Meteor Lake)" },
    { 0x8086, 0xad1d, 0xad1d, "Intel NPU (Arrow Lake)" },
    { 0x8086, 0xb03e, 0xb03e, "Intel NPU (Panther Lake)" },
    { 0x8086, 0xd71d, 0xd71d, "Intel NPU (Nova Lake)" },
    { 0x8086, 0xfd3e, 0xfd3e, "Intel NPU (Wildcat Lake)" },
    { 0 },
};
// clang-format on

static void sample(struct sampler *sampler)
{
    sampler_count(sampler, SAMPLER_FILE(sampler, "npu_busy_time_us"), 1, COUNTER_BUSY_USEC);
    sampler_read(sampler, SAMPLER_FILE(sampler, "npu_memory_utilization"), 1, METRIC_MEM_USED);
    sampler_read(sampler, SAMPLER_FILE(sampler, "npu_current_frequency_mhz"), 1, METRIC_CLOCK);
}

const struct driver driver_intel_npu = {
    .vendor = "intel",
    .kind = "npu",
    .name = "Intel NPU",
    .modules = "intel_vpu",
    .processors = "*Core(TM) Ultra *",
    .sample = sample,
    .quiet_files = QUIET_ALL,
    .pci_models = models,
    .known_by_module = true,
    .class = "accel",
    .api = "accel",
    .firmware = "intel/vpu",
};
