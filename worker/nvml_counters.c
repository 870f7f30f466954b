/* What NVML knows of a GPU's health. */
#include "worker/nvml.h"

enum { MOST_LINKS = 36 };

/* One call fetches them all. */
enum { RECOVERY, PENDING, SINGLE_BIT, DOUBLE_BIT, CRC_FLIT, CRC_DATA, LINK_COUNT, FIELDS };

/* -1 if the GPU does not have it. */
static int64_t value_of(const struct health_field *field)
{
    unsigned long long value = field->type == VALUE_UNSIGNED        ? field->value.narrow
                               : field->type == VALUE_UNSIGNED_LONG ? field->value.plain
                                                                    : field->value.wide;

    return field->status == SUCCESS && field->type >= VALUE_UNSIGNED &&
                   field->type <= VALUE_UNSIGNED_LONG_LONG && value < UINT32_MAX
               ? (int64_t)value
               : -1;
}

static void get_fields(void *gpu, int64_t values[FIELDS])
{
    static const unsigned ids[FIELDS] = {
        FIELD_RECOVERY_ACTION,    FIELD_RETIRED_PENDING, FIELD_RETIRED_SINGLE_BIT,
        FIELD_RETIRED_DOUBLE_BIT, FIELD_LINK_CRC_FLIT,   FIELD_LINK_CRC_DATA,
        FIELD_LINK_COUNT,
    };
    struct health_field fields[FIELDS];

    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = (struct health_field){ .id = ids[i], .status = NOT_SUPPORTED };

    int status = NVML(DeviceGetFieldValues, gpu, FIELDS, fields);
    for (size_t i = 0; i < FIELDS; i++)
        values[i] = status == SUCCESS ? value_of(&fields[i]) : -1;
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

static void read_fabric(struct query *query, void *gpu)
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

/* Where the driver does not give their number, the first link that it refuses is the end. */
static void read_links(struct query *query, void *gpu, const int64_t fields[FIELDS])
{
    int64_t count = fields[LINK_COUNT], up = -1;

    for (unsigned link = 0; link < (count > 0 ? MIN(count, MOST_LINKS) : MOST_LINKS); link++) {
        unsigned state = 0;

        if (NVML(DeviceGetNvLinkState, gpu, link, &state) == SUCCESS)
            up = MAX(up, 0) + (state == 1);
        else if (count <= 0)
            break;
    }
    sample_set(&query->sample, METRIC_PEER_LINKS_UP, up);
    if (up > 0 && fields[CRC_FLIT] >= 0 && fields[CRC_DATA] >= 0)
        sample_set(&query->sample, METRIC_PEER_LINK_ERRORS, fields[CRC_FLIT] + fields[CRC_DATA]);
}

void nvml_read_counters(struct query *query, void *gpu)
{
    int64_t fields[FIELDS];

    get_fields(gpu, fields);
    query_set(query, METRIC_HEALTH_ASKED, 1);
    sample_set(&query->sample, METRIC_RECOVERY_ACTION, fields[RECOVERY]);
    read_memory(query, gpu, fields);
    read_fabric(query, gpu);
    read_links(query, gpu, fields);
}
