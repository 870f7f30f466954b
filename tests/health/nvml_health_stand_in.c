/*
 * The usual stand-in, and NVML's functions for health. The files: ecc0 (corrected), ecc1, rows,
 * rows_pending, rows_failed, fieldN, compute_mode, replays, margin, fabric_state, fabric_status and
 * fabric_summary. It writes at the offsets that nvml.h gives, so that it does not share a mistake
 * with our declarations.
 */
#include "../support/nvml_stand_in.c" // NOLINT(bugprone-suspicious-include)

int nvmlDeviceGetTotalEccErrors(intptr_t gpu, int kind, int counter, unsigned long long *count)
{
    return get_wide(gpu, counter ? "ecc_lifetime" : kind ? "ecc1" : "ecc0", count);
}

int nvmlDeviceGetRemappedRows(intptr_t gpu, unsigned *corrected, unsigned *uncorrected,
                              unsigned *pending, unsigned *failed)
{
    *corrected = 0;
    get(gpu, "rows_pending", pending);
    get(gpu, "rows_failed", failed);
    return get(gpu, "rows", uncorrected);
}

int nvmlDeviceGetFieldValues(intptr_t gpu, int count, unsigned *words)
{
    char name[32];

    for (; count--; words += 10) {
        snprintf(name, sizeof name, "field%u", words[0]);
        if (words[0] == 165 && get(gpu, "field91", &words[8]) == SUCCESS)
            snprintf(name, sizeof name, "nvlink%u", words[1]);
        words[6] = words[0] >= 193 && words[0] <= 196 ? 5 : 1;
        words[7] = (unsigned)get(gpu, name, &words[8]);
        words[9] = 0xdead;
    }
    return SUCCESS;
}

int nvmlDeviceGetGpuFabricInfo(intptr_t gpu, unsigned *words)
{
    get(gpu, "fabric_status", &words[4]);
    return get(gpu, "fabric_state", &words[6]);
}

int nvmlDeviceGetGpuFabricInfoV(intptr_t gpu, unsigned *words)
{
    enum { WRONG_VERSION = 25 };

    get(gpu, "fabric_status", &words[5]);
    get(gpu, "fabric_state", &words[7]);
    return words[0] == 0x03000028 ? get(gpu, "fabric_summary", &words[9]) : WRONG_VERSION;
}

FROM_FILE(ComputeMode, "compute_mode")
FROM_FILE(PcieReplayCounter, "replays")

int nvmlDeviceGetMarginTemperature(intptr_t gpu, unsigned *words)
{
    enum { WRONG_VERSION = 25 };

    return words[0] == 0x01000008 ? get(gpu, "margin", &words[1]) : WRONG_VERSION;
}
