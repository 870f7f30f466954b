#include "drivers/intel/health.h"

#include "drivers/intel/log.h"

/* The switches inside Arc A and Arc B cards. Root ports have the same vendor. */
static bool is_own_bridge(unsigned vendor, unsigned device)
{
    return vendor == 0x8086 &&
           ((device >= 0x4fa0 && device <= 0x4fa4) || (device >= 0xe2f0 && device <= 0xe2ff));
}

const struct care intel_care = {
    .parse_log = intel_parse_log,
    .is_own_bridge = is_own_bridge,
};
