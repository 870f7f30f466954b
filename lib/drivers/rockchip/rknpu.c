/* Rockchip's NPU under the maker's driver. */
#include "device/drivers.h"
#include "device/plain.h"
#include "device/soc.h"
#include "util/number.h"

// clang-format off
static const struct soc_model models[] = {
    { "rockchip,*rknpu" },
    { 0 },
};
// clang-format on

static void find_node(struct scan *scan)
{
    if (root_exists(scan->root, "/dev/rknpu"))
        soc_add_lone_node(scan, &driver_rknpu, "rknpu", "RKNPU");
}

/* "NPU load:  Core0: 52%, Core1:  0%," or "NPU load: 52%", for root alone. We give the mean. */
static void sample(struct sampler *sampler)
{
    char line[256], *cursor = line;
    int64_t sum = 0, cores = 0, percent;

    sampler_read_devfreq(sampler);
    if (!(sampler->groups & GROUP_LOAD) ||
        ROOT_READ_LINE(sampler->root, "/sys/kernel/debug/rknpu/load", line) < 0)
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
        sample_set(&sampler->sample, METRIC_BUSY, sum / cores);
}

const struct driver driver_rknpu = {
    .vendor = "rockchip",
    .kind = "npu",
    .name = "Rockchip NPU",
    .modules = "rknpu RKNPU",
    .sample = sample,
    .quiet_files = QUIET_ALL,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "rknn",
    .node = "/dev/rknpu",
    .enumerate = find_node,
};
