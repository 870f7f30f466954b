#include "drivers/amd/health.h"

#include <inttypes.h>

#include "drivers/amd/log.h"
#include "util/number.h"

/* The driver's own formula allows one bad page for this much memory. */
#define BYTES_PER_BAD_PAGE (100 * MIB)

enum { VENDOR_ATI = 0x1002, BUSY_PERCENT = 50 };

static bool add_count(const char *text, const char *name, int64_t *sum)
{
    char value[32];
    int64_t count;

    if (!text_field(text, name, ':', value, sizeof value) || parse_int(value, &count) < 0)
        return false;
    *sum += MIN(MAX(count, 0), UINT32_MAX);
    return true;
}

/* Not xgmi_error, which a read clears. */
static void check_counts(struct checkup *checkup, const struct strv *names)
{
    int64_t uncorrected = 0, deferred = 0, corrected = 0, corrected_on_links = 0;
    char blocks[64] = "";
    bool has_counts = false, is_whole = true;

    STRV_FOREACH (name, names) {
        cleanup(freep) char *text = NULL;
        int64_t before = uncorrected;

        if (!endswith(name, "_err_count"))
            continue;
        if (root_read_text(checkup->root, CHECKUP_FILE(checkup, TEXT("ras/%s", name)), &text) < 0)
            continue;
        /* During a reset it is "inaccessible". */
        if (!add_count(text, "ue", &uncorrected))
            is_whole = false;
        add_count(text, "de", &deferred);
        add_count(text, "ce", startswith(name, "xgmi") ? &corrected_on_links : &corrected);
        if (uncorrected > before)
            text_append(blocks, sizeof blocks, " and ",
                        TEXT("%.*s", (int)(strlen(name) - strlen("_err_count")), name));
        has_counts = true;
    }
    if (!has_counts)
        return;
    if (!is_whole) {
        checkup_part(checkup, FINDING_HARDWARE_ERROR, uncorrected, TEXT("in %s", blocks));
        checkup_part(checkup, FINDING_MEMORY_CONTAINED, deferred, "RAS");
        checkup_lacks(checkup, "counters");
        return;
    }
    checkup_total(checkup, FINDING_HARDWARE_ERROR, uncorrected, TEXT("in %s", blocks));
    checkup_total(checkup, FINDING_MEMORY_CONTAINED, deferred, "RAS");
    checkup_rate(checkup, FINDING_MEMORY_ERROR_RATE, corrected, USUAL_ERROR_LIMIT);
    checkup_rate(checkup, FINDING_PEER_ERROR_RATE, corrected_on_links, USUAL_ERROR_LIMIT);
}

static void check_bad_pages(struct checkup *checkup)
{
    cleanup(freep) char *text = NULL;
    int64_t pages = 0, pending = 0, failed = 0;
    int64_t most = doc_int(checkup->device, "vram_bytes") / BYTES_PER_BAD_PAGE
                       ?: doc_int(checkup->device, "mem_bytes") / BYTES_PER_BAD_PAGE;

    if (root_read_text(checkup->root, CHECKUP_FILE(checkup, "ras/gpu_vram_bad_pages"), &text) < 0)
        return;
    for (char *cursor = text, *line; (line = text_next_line(&cursor));) {
        line = text_trim(line);
        pages += startswith(line, "0x") != NULL;
        pending += endswith(line, ": P");
        failed += endswith(line, ": F");
    }
    checkup_state(checkup, FINDING_REMAP_PENDING, pending, TEXT("bad pages: %" PRId64, pending));
    checkup_state(checkup, FINDING_REMAP_FAILED, failed, TEXT("bad pages: %" PRId64, failed));
    checkup_state(checkup, FINDING_MEMORY_WORN, most && pages >= most ? pages : 0,
                  TEXT("bad pages: %" PRId64, pages));
}

static void check(struct checkup *checkup)
{
    cleanup(strv_clear) struct strv names = { 0 };

    if (checkup->folder[0])
        names = root_list(checkup->root, CHECKUP_FILE(checkup, "ras"), "");
    if (!names.count)
        return;
    check_counts(checkup, &names);
    check_bad_pages(checkup);
}

/* Root ports have AMD's other id. */
static bool is_own_bridge(unsigned vendor, unsigned device)
{
    return vendor == VENDOR_ATI;
}

static bool is_busy(struct checkup *checkup)
{
    int64_t percent = 0;

    if (checkup->may_stir)
        root_read_int(checkup->root, CHECKUP_FILE(checkup, "gpu_busy_percent"), &percent);
    return percent >= BUSY_PERCENT;
}

const struct care amd_care = {
    .check = check,
    .parse_log = amd_parse_log,
    .is_own_bridge = is_own_bridge,
    .is_busy = is_busy,
};
