/* What drivers say of their clients and their state. */
#include "device/fdinfo.h"
#include "drivers/amd/amd.h"
#include "tests/fuzz/fuzz.h"

FUZZ(fdinfo)
{
    struct client client, unchanged;

    if (!fdinfo_parse(text, &client))
        return;
    require(client.id >= 0 && client.n_engines <= MOST_ENGINES && is_harmless(client.bus_id));
    require(client.card_bytes >= -1 && client.card_bytes <= client.total_bytes);

    /* Counters that have not moved are no load. */
    unchanged = client;
    for (size_t i = 0; i < client.n_engines; i++)
        require(fdinfo_engine_share(&unchanged.engines[i], &client, USEC_PER_SEC) <= 0);
}

FUZZ(gpu_metrics)
{
    int64_t cool = amd_parse_causes((unsigned char *)text, size, false);
    int64_t hot = amd_parse_causes((unsigned char *)text, size, true);

    require(cool >= -1 && hot <= metrics[METRIC_THROTTLED].most);
    require(hot == cool || hot == (cool | 1 << THROTTLE_THERMAL));
}
