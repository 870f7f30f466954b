/* Broadcom's VideoCore V3D. */
#include "device/plain.h"
#include "util/number.h"

// clang-format off
static const struct soc_model models[] = {
    { "brcm,bcm2835-v3d", .excluded = true }, /* VideoCore IV cannot compute */
    { "brcm,cygnus-v3d", .excluded = true },
    { "brcm,vc4-v3d", .excluded = true },
    { "brcm,*-v3d" },
    { 0 },
};
// clang-format on

/* Rows of "queue timestamp jobs runtime", in ns. Rendering and computing take turns on the cores.
 */
static void sample(struct sampler *sampler)
{
    int64_t *busy_usec = &sampler->counters.values[COUNTER_BUSY_USEC], nsec;
    cleanup(freep) char *text = NULL;

    sample_plain(sampler);
    if (!(sampler->groups & GROUP_LOAD) ||
        root_read_text(sampler->root, SAMPLER_FILE(sampler, "gpu_stats"), &text) < 0)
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

const struct driver driver_v3d = {
    .vendor = "broadcom",
    .kind = "gpu_integrated",
    .name = "Broadcom VideoCore V3D",
    .modules = "v3d",
    .sample = sample,
    .quiet_files = QUIET_ALL,
    .totals_from_clients = true,
    .soc_models = models,
    .known_by_module = true,
    .class = "drm",
    .api = "drm",
};
