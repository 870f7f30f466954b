/* NVIDIA's GPUs: what NVML says of their health. */
#pragma once

#include "probe/health/care.h"

extern const struct care nvidia_care;

/* The numbers in NVML's records that the checks go by. */
#define NVML_HEALTH_KEYS                                                                           \
    "health_recovery health_ecc_corrected health_ecc_uncorrected health_remap_pending "            \
    "health_remap_failed health_rows_uncorrected health_pages_retired health_slowdown "            \
    "health_fabric_state health_fabric_status health_fabric_summary health_links_up "              \
    "health_link_errors"
