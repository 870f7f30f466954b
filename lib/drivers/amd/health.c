#include <inttypes.h>

#include "drivers/amd/amd.h"
#include "model/term_field.h"

/* The driver's own formula allows one bad page for this much memory. */
#define BYTES_PER_BAD_PAGE (100 * MIB)

/* Returns the count that it has added, or -1 if the text has none. */
static int64_t add_count(struct sample *sample, enum metric metric, const char *text,
                         const char *name)
{
    int64_t count = text_field_int(text, name, ':');

    sample_set(sample, metric, sample_get(sample, metric) + MIN(MAX(count, 0), UINT32_MAX));
    return count;
}

/* Linux 6.1 shows each page that it did retire as failed. That is mended by 6.12. */
static bool kernel_tells_failures(struct root *root)
{
    int64_t parts[VERSION_PARTS];
    char release[128] = "";

    ROOT_READ_LINE(root, "/proc/sys/kernel/osrelease", release);
    return version_parse(release, parts) && (parts[0] > 6 || (parts[0] == 6 && parts[1] >= 12));
}

static void sample_bad_pages(struct sampler *sampler)
{
    cleanup(freep) char *text = NULL;
    int64_t pages = 0, pending = 0, failed = 0, retired = 0;

    if (root_read_text(sampler->root, SAMPLER_FILE(sampler, "ras/gpu_vram_bad_pages"), &text) < 0)
        return;
    for (char *cursor = text, *line; (line = text_next_line(&cursor));) {
        line = text_trim(line);
        pages += startswith(line, "0x") != NULL;
        pending += endswith(line, ": P");
        failed += endswith(line, ": F");
        retired += endswith(line, ": R");
    }
    sample_set(&sampler->sample, METRIC_PAGES_RETIRED, pages);
    sample_set(&sampler->sample, METRIC_REMAP_PENDING, pending);
    sample_set(&sampler->sample, METRIC_REMAP_FAILED,
               failed && (retired || kernel_tells_failures(sampler->root)) ? failed : 0);
}

/* Not xgmi_error, which a read clears. */
void amd_sample_ras(struct sampler *sampler)
{
    cleanup(strv_clear) struct strv names =
        root_list(sampler->root, SAMPLER_FILE(sampler, "ras"), "");
    struct sample *sample = &sampler->sample;
    char blocks[64] = "";

    STRV_FOREACH (name, &names) {
        cleanup(freep) char *text = NULL;

        if (!endswith(name, "_err_count") ||
            root_read_text(sampler->root, SAMPLER_FILE(sampler, TEXT("ras/%s", name)), &text) < 0)
            continue;

        /* During a reset it is "inaccessible". */
        int64_t uncorrected = add_count(sample, METRIC_ECC_UNCORRECTED, text, "ue");
        if (uncorrected < 0)
            sample_set(sample, METRIC_ECC_WITHHELD, 1);
        if (uncorrected > 0)
            text_append(blocks, sizeof blocks, " and ",
                        TEXT("%.*s", (int)(strlen(name) - strlen("_err_count")), name));
        add_count(sample, METRIC_ECC_DEFERRED, text, "de");
        add_count(sample, startswith(name, "xgmi") ? METRIC_PEER_LINK_ERRORS : METRIC_ECC_CORRECTED,
                  text, "ce");
    }
    sample_set_text(sample, METRIC_ECC_BLOCKS, blocks);
    if (!sampler->quiet)
        sampler_read(sampler, SAMPLER_FILE(sampler, "pcie_replay_count"), 1, METRIC_PCIE_REPLAYS);
    if (names.count)
        sample_bad_pages(sampler);
}

static void check_pages(struct observations *seen, enum finding finding, int64_t count)
{
    observe_state(seen, finding, count, TEXT("bad pages: %" PRId64, count));
}

void amd_check(const struct device *device, struct observations *seen)
{
    const struct sample *ras = &device->kernel.latest;
    enum observation_kind kind = ras->known[METRIC_ECC_WITHHELD] ? OBSERVED_PART : OBSERVED_TOTAL;
    int64_t most = (device->vram_bytes ?: device->mem_bytes) / BYTES_PER_BAD_PAGE;
    int64_t pages = sample_get(ras, METRIC_PAGES_RETIRED);

    observe_metric(seen, FINDING_HARDWARE_ERROR, kind, ras, METRIC_ECC_UNCORRECTED, 0,
                   TEXT("in %s", sample_text(ras, METRIC_ECC_BLOCKS)));
    observe_metric(seen, FINDING_MEMORY_CONTAINED, kind, ras, METRIC_ECC_DEFERRED, 0, "RAS");
    if (kind == OBSERVED_PART) {
        seen->lacks = "counters";
    } else {
        observe_metric(seen, FINDING_MEMORY_ERROR_RATE, OBSERVED_RATE, ras, METRIC_ECC_CORRECTED,
                       USUAL_ERROR_LIMIT, NULL);
        observe_metric(seen, FINDING_PEER_ERROR_RATE, OBSERVED_RATE, ras, METRIC_PEER_LINK_ERRORS,
                       USUAL_ERROR_LIMIT, NULL);
    }

    if (!ras->known[METRIC_PAGES_RETIRED])
        return;
    check_pages(seen, FINDING_REMAP_PENDING, sample_get(ras, METRIC_REMAP_PENDING));
    check_pages(seen, FINDING_REMAP_FAILED, sample_get(ras, METRIC_REMAP_FAILED));
    check_pages(seen, FINDING_MEMORY_WORN, most && pages >= most ? pages : 0);
}
