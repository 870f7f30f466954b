/* What NVML knows of a GPU's health. */
#include "worker/nvml.h"

enum { MOST_LINKS_WITH_FIELDS = 18 };

/* One call fetches them all. */
enum { RECOVERY, PENDING, SINGLE_BIT, DOUBLE_BIT, CRC_FLIT, CRC_DATA, LINK_COUNT, FIELDS };

/* These follow them, for each link in turn. */
enum { REPLAYS, RECOVERIES, CRC, STATE, LINK_FIELDS };
enum { ALL_FIELDS = FIELDS + MOST_LINKS_WITH_FIELDS * LINK_FIELDS };

int64_t nvml_field_value(const struct health_field *field)
{
    unsigned long long value = field->type == VALUE_UNSIGNED        ? field->value.narrow
                               : field->type == VALUE_UNSIGNED_LONG ? field->value.plain
                                                                    : field->value.wide;

    return field->status == SUCCESS && field->type >= VALUE_UNSIGNED &&
                   field->type <= VALUE_UNSIGNED_LONG_LONG && value < UINT32_MAX
               ? (int64_t)value
               : -1;
}

void nvml_get_fields(void *gpu, struct health_field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fields[i].status = NOT_SUPPORTED;
    if (NVML(DeviceGetFieldValues, gpu, (int)count, fields) != SUCCESS)
        for (size_t i = 0; i < count; i++)
            fields[i].status = NOT_SUPPORTED;
}

static void get_fields(void *gpu, bool has_links, int64_t values[ALL_FIELDS])
{
    static const unsigned ids[FIELDS] = {
        FIELD_RECOVERY_ACTION,    FIELD_RETIRED_PENDING, FIELD_RETIRED_SINGLE_BIT,
        FIELD_RETIRED_DOUBLE_BIT, FIELD_LINK_CRC_FLIT,   FIELD_LINK_CRC_DATA,
        FIELD_LINK_COUNT,
    };
    static const unsigned link_ids[LINK_FIELDS] = { FIELD_LINK_REPLAYS, FIELD_LINK_RECOVERIES,
                                                    FIELD_LINK_CRC, FIELD_LINK_STATE };
    struct health_field fields[ALL_FIELDS];

    for (unsigned i = 0; i < ALL_FIELDS; i++)
        fields[i] = i < FIELDS ? (struct health_field){ ids[i] }
                               : (struct health_field){ link_ids[(i - FIELDS) % LINK_FIELDS],
                                                        (i - FIELDS) / LINK_FIELDS };
    nvml_get_fields(gpu, fields, has_links ? ALL_FIELDS : FIELDS);
    for (size_t i = 0; i < ALL_FIELDS; i++)
        values[i] = nvml_field_value(&fields[i]);
}

static void read_ecc(struct query *query, void *gpu, unsigned kind, enum metric metric)
{
    unsigned long long count = 0;

    if (NVML(DeviceGetTotalEccErrors, gpu, kind, SINCE_DRIVER_LOAD, &count) == SUCCESS)
        query_set(query, metric, count);
}

/* Ampere and later remap rows, and earlier GPUs retire pages. */
static void read_memory(struct query *query, void *gpu, const int64_t fields[FIELDS])
{
    unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;

    read_ecc(query, gpu, ECC_CORRECTED, METRIC_ECC_CORRECTED);
    read_ecc(query, gpu, ECC_UNCORRECTED, METRIC_ECC_UNCORRECTED);
    if (NVML(DeviceGetRemappedRows, gpu, &corrected, &uncorrected, &pending, &failed) == SUCCESS) {
        query_set(query, METRIC_ROWS_UNCORRECTED, uncorrected);
        query_set(query, METRIC_REMAP_PENDING, pending);
        query_set(query, METRIC_REMAP_FAILED, failed);
        return;
    }
    sample_set(&query->sample, METRIC_REMAP_PENDING, fields[PENDING]);
    if (fields[SINGLE_BIT] >= 0 && fields[DOUBLE_BIT] >= 0)
        sample_set(&query->sample, METRIC_PAGES_RETIRED, fields[SINGLE_BIT] + fields[DOUBLE_BIT]);
}

void nvml_read_fabric(struct query *query, void *gpu)
{
    struct health_fabric_v3 newer = { .version = NVML_VERSIONED(newer, 3) };
    struct health_fabric older = { 0 };

    if (NVML(DeviceGetGpuFabricInfoV, gpu, &newer) == SUCCESS) {
        older = (struct health_fabric){ .status = newer.status, .state = newer.state };
        query_set(query, METRIC_FABRIC_SUMMARY, newer.summary);
    } else if (NVML(DeviceGetGpuFabricInfo, gpu, &older) != SUCCESS) {
        return;
    }
    query_set(query, METRIC_FABRIC_STATE, older.state);
    query_set(query, METRIC_FABRIC_STATUS, (unsigned)older.status);
}

static int64_t link_field(const int64_t fields[ALL_FIELDS], unsigned link, unsigned field)
{
    return link < MOST_LINKS_WITH_FIELDS ? fields[FIELDS + link * LINK_FIELDS + field] : -1;
}

static void add_count(struct query *query, enum metric metric, int64_t count)
{
    if (count >= 0)
        sample_set(&query->sample, metric, sample_get(&query->sample, metric) + count);
}

/* The fields spare a call for each link, but only the call is taken at its word that one is down.
 */
static enum link_state link_state(void *gpu, unsigned link, const int64_t fields[ALL_FIELDS])
{
    int64_t field = link_field(fields, link, STATE);
    unsigned state = 0;

    if (fields[LINK_COUNT] > 0 && (field == LINK_UP || field == LINK_ASLEEP))
        return LINK_UP;
    if (NVML(DeviceGetNvLinkState, gpu, link, &state) != SUCCESS)
        return LINK_REFUSED;
    return state == LINK_UP || state == LINK_ASLEEP || field == LINK_ASLEEP ? LINK_UP : LINK_DOWN;
}

/* Where the driver does not give their number, the first link that it refuses is the end. */
static struct links find_links(void *gpu, const int64_t fields[ALL_FIELDS])
{
    int64_t count = fields[LINK_COUNT];
    struct links links = { 0 };

    for (unsigned link = 0; link < (count > 0 ? MIN(count, MOST_LINKS) : MOST_LINKS); link++) {
        enum link_state state = link_state(gpu, link, fields);

        if (state == LINK_REFUSED && count <= 0)
            break;
        links.known |= (uint64_t)(state != LINK_REFUSED) << link;
        links.up |= (uint64_t)(state == LINK_UP) << link;
    }
    return links;
}

struct links nvml_find_links(void *gpu)
{
    int64_t fields[ALL_FIELDS];
    unsigned state;

    if (NVML(DeviceGetNvLinkState, gpu, 0, &state) != SUCCESS)
        return (struct links){ 0 };
    get_fields(gpu, true, fields);
    return find_links(gpu, fields);
}

static void read_links(struct query *query, void *gpu, const int64_t fields[ALL_FIELDS])
{
    struct links links = find_links(gpu, fields);
    bool has_crc_totals = fields[CRC_FLIT] >= 0 && fields[CRC_DATA] >= 0;

    for (unsigned link = 0; link < MOST_LINKS; link++) {
        if (!(links.known >> link & 1))
            continue;
        add_count(query, METRIC_PEER_LINK_ERRORS, link_field(fields, link, REPLAYS));
        add_count(query, METRIC_PEER_LINK_ERRORS,
                  has_crc_totals ? -1 : link_field(fields, link, CRC));
        add_count(query, METRIC_PEER_LINK_RECOVERIES, link_field(fields, link, RECOVERIES));
    }
    if (links.known)
        sample_set(&query->sample, METRIC_PEER_LINKS_UP, __builtin_popcountll(links.up));
    if (links.up && has_crc_totals)
        add_count(query, METRIC_PEER_LINK_ERRORS, fields[CRC_FLIT] + fields[CRC_DATA]);
}

void nvml_read_counters(struct query *query, void *gpu)
{
    int64_t fields[ALL_FIELDS];

    get_fields(
        gpu, query->sample.known[METRIC_PEERS] || device_facts(query->device)->known[METRIC_PEERS],
        fields);
    NVML_SET(query, METRIC_PCIE_REPLAYS, 1, DeviceGetPcieReplayCounter, gpu);
    query_set(query, METRIC_HEALTH_ASKED, 1);
    sample_set(&query->sample, METRIC_RECOVERY_ACTION, fields[RECOVERY]);
    read_memory(query, gpu, fields);
    read_links(query, gpu, fields);
}
