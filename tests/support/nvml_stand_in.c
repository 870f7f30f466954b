/* Built as libnvidia-ml.so.1. nvml.h says how to steer it. A handle is the GPU's number plus one.
 */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, MIG_HANDLES = 1 << 20 };

static FILE *open_file(intptr_t gpu, const char *name, const char *mode)
{
    char path[512];

    if (gpu > MIG_HANDLES)
        snprintf(path, sizeof path, "%s/%d/instance%d/%s", getenv("NVML_STAND_IN"),
                 (int)(gpu % MIG_HANDLES) - 1, (int)(gpu / MIG_HANDLES) - 1, name);
    else if (gpu)
        snprintf(path, sizeof path, "%s/%d/%s", getenv("NVML_STAND_IN"), (int)gpu - 1, name);
    else
        snprintf(path, sizeof path, "%s/%s", getenv("NVML_STAND_IN"), name);
    return fopen(path, mode);
}

static int get_text(intptr_t gpu, const char *name, char *text, unsigned size)
{
    FILE *file = open_file(gpu, name, "re");

    if (!file)
        return NOT_SUPPORTED;
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
    if (*text && text[strlen(text) - 1] == '\n')
        text[strlen(text) - 1] = '\0';
    return SUCCESS;
}

static int get_wide(intptr_t gpu, const char *name, unsigned long long *value)
{
    char text[64];

    if (get_text(gpu, name, text, sizeof text))
        return NOT_SUPPORTED;
    while (strcmp(text, "hang") == 0)
        pause();
    if (strncmp(text, "error ", strlen("error ")) == 0)
        return (int)strtol(text + strlen("error "), NULL, 10);
    if (strncmp(text, "slow ", strlen("slow ")) == 0)
        usleep((useconds_t)strtol(text + strlen("slow "), NULL, 10) * 1000);
    if (strcmp(text, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(text, "rubbish") == 0) {
        puts("device\nname \xff\x1b[2J\nmem_bytes 1\nend");
        fflush(stdout);
    }
    *value = strcmp(text, "rubbish") == 0 ? ~0ULL : strtoull(text, NULL, 0);
    return SUCCESS;
}

static int get(intptr_t gpu, const char *name, unsigned *value)
{
    unsigned long long wide = 0;

    int status = get_wide(gpu, name, &wide);
    *value = (unsigned)wide;
    return status;
}

static int status_in(intptr_t gpu, const char *name)
{
    unsigned status;

    get(gpu, name, &status);
    return (int)status;
}

int nvmlInit_v2(void)
{
    static FILE *starts;

    starts = open_file(0, "starts", "ae");
    if (starts) {
        fputs("started\n", starts);
        fflush(starts);
        flock(fileno(starts), LOCK_SH);
    }
    return status_in(0, "init");
}

int nvmlShutdown(void)
{
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    char bus_id[32];

    for (*count = 0; get_text((intptr_t)*count + 1, "bus_id", bus_id, sizeof bus_id) == SUCCESS;)
        ++*count;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, intptr_t *gpu)
{
    *gpu = (intptr_t)index + 1;
    return status_in(*gpu, "status");
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *wanted, intptr_t *gpu)
{
    char bus_id[32];

    for (*gpu = 1; get_text(*gpu, "bus_id", bus_id, sizeof bus_id) == SUCCESS; ++*gpu)
        if (strcmp(bus_id, wanted) == 0)
            return status_in(*gpu, "status");
    return NOT_FOUND;
}

int nvmlDeviceGetPciInfo_v3(intptr_t gpu, char *info)
{
    return get_text(gpu, "bus_id", info, 16);
}

int nvmlDeviceGetName(intptr_t gpu, char *name, unsigned size)
{
    return get_text(gpu, "name", name, size);
}

int nvmlDeviceGetMemoryInfo(intptr_t gpu, unsigned long long *memory)
{
    int status = get_wide(gpu, "memory", memory);

    return status && gpu > MIG_HANDLES ? get_wide(gpu % MIG_HANDLES, "mig_memory", memory) : status;
}

int nvmlDeviceGetCudaComputeCapability(intptr_t gpu, unsigned *major, unsigned *minor)
{
    return get(gpu, "major", major) ?: get(gpu, "minor", minor);
}

int nvmlDeviceGetNumGpuCores(intptr_t gpu, unsigned *cores)
{
    return get(gpu, "cores", cores);
}

int nvmlDeviceGetMinorNumber(intptr_t gpu, unsigned *number)
{
    return get(gpu, "node", number);
}

int nvmlDeviceGetMigMode(intptr_t gpu, unsigned *current, unsigned *pending)
{
    return get(gpu, "mig", current) ?: get(gpu, "mig", pending);
}

int nvmlDeviceGetMaxMigDeviceCount(intptr_t gpu, unsigned *count)
{
    *count = 7;
    return SUCCESS;
}

int nvmlDeviceGetMigDeviceHandleByIndex(intptr_t gpu, unsigned index, intptr_t *instance)
{
    unsigned count;

    get(gpu, "mig_instances", &count);
    *instance = gpu + (intptr_t)MIG_HANDLES * (index + 1);
    return index < count ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetTemperature(intptr_t gpu, int sensor, unsigned *celsius)
{
    return get(gpu, "temp", celsius);
}

int nvmlDeviceGetTemperatureThreshold(intptr_t gpu, int kind, unsigned *celsius)
{
    char name[32];

    snprintf(name, sizeof name, "threshold%d", kind);
    return get(gpu, name, celsius);
}

int nvmlDeviceGetCurrentClocksEventReasons(intptr_t gpu, unsigned long long *reasons)
{
    return get_wide(gpu, "reasons", reasons);
}

int nvmlDeviceGetPowerUsage(intptr_t gpu, unsigned *milliwatts)
{
    return get(gpu, "power", milliwatts);
}

int nvmlDeviceGetUUID(intptr_t gpu, char *uuid, unsigned size)
{
    return get_text(gpu, "uuid", uuid, size);
}

int nvmlDeviceGetSerial(intptr_t gpu, char *serial, unsigned size)
{
    return get_text(gpu, "serial", serial, size);
}

int nvmlDeviceGetIndex(intptr_t gpu, unsigned *index)
{
    *index = (unsigned)gpu - 1;
    return SUCCESS;
}

int nvmlDeviceGetNvLinkState(intptr_t gpu, unsigned link, unsigned *up)
{
    char name[32];

    snprintf(name, sizeof name, "nvlink%u", link);
    return get(gpu, name, up);
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(intptr_t gpu, unsigned link, char *info)
{
    char name[32];

    snprintf(name, sizeof name, "far_end%u", link);
    return get_text(gpu, name, info, 16);
}

int nvmlDeviceGetNvLinkRemoteDeviceType(intptr_t gpu, unsigned link, unsigned *type)
{
    return get(gpu, "far_end_type", type);
}

int nvmlDeviceGetP2PStatus(intptr_t gpu, intptr_t other, int kind, unsigned *status)
{
    unsigned ours = 0, theirs = 0;

    get(gpu, "island", &ours);
    get(other, "island", &theirs);
    *status = ours && ours == theirs ? 0 : 5;
    return SUCCESS;
}

int nvmlDeviceGetMemoryInfo_v2(intptr_t gpu, unsigned long long *memory)
{
    enum { TOTAL = 1, FREE = 3, USED = 4, WRONG_VERSION = 25 };

    if (*(unsigned *)memory != 0x02000028)
        return WRONG_VERSION;

    int status =
        nvmlDeviceGetMemoryInfo(gpu, &memory[TOTAL]) ?: get_wide(gpu, "used", &memory[USED]);
    if (status && gpu > MIG_HANDLES)
        status = get_wide(gpu % MIG_HANDLES, "mig_used", &memory[USED]);
    memory[FREE] = memory[TOTAL] - memory[USED];
    return status;
}

#define FROM_FILE(function, name)                                                                  \
    int nvmlDeviceGet##function(intptr_t gpu, unsigned *value)                                     \
    {                                                                                              \
        return get(gpu, name, value);                                                              \
    }

FROM_FILE(GpuInstanceId, "gpu_instance")
FROM_FILE(ComputeInstanceId, "compute_instance")
FROM_FILE(UtilizationRates, "busy")
FROM_FILE(EnforcedPowerLimit, "power_limit")
FROM_FILE(FanSpeed, "fan")
FROM_FILE(CurrPcieLinkGeneration, "link_gen")
FROM_FILE(CurrPcieLinkWidth, "link_width")

int nvmlDeviceGetTotalEnergyConsumption(intptr_t gpu, unsigned long long *millijoules)
{
    return get_wide(gpu, "energy", millijoules);
}

int nvmlDeviceGetClockInfo(intptr_t gpu, int kind, unsigned *mhz)
{
    char name[32];

    snprintf(name, sizeof name, "clock%d", kind);
    return get(gpu, name, mhz);
}

/* Appends items of `words` 64-bit words: the pid, its bytes or else a time, and its load. */
static int add_processes(intptr_t gpu, const char *name, size_t words, unsigned long long *items,
                         unsigned room, unsigned *count)
{
    enum { TOO_SMALL = 7 };
    FILE *file = open_file(gpu, name, "re");
    char line[128];

    if (!file)
        return NOT_SUPPORTED;
    for (char *rest; (rest = fgets(line, sizeof line, file)) && *line != '\n'; ++*count) {
        if (*count >= room)
            continue;

        unsigned long long *item = memset(items + *count * words, 0, words * sizeof *item);
        for (size_t i = 0; i < 3; i++)
            item[i] = strtoull(rest, &rest, 10);
        if (words == 3)
            item[2] = ~0ULL;
    }
    fclose(file);
    return *count > room ? TOO_SMALL : SUCCESS;
}

static unsigned take_room(unsigned *count)
{
    unsigned room = *count;

    *count = 0;
    return room;
}

int nvmlDeviceGetComputeRunningProcesses_v2(intptr_t gpu, unsigned *count, void *items)
{
    return add_processes(gpu, "compute", 3, items, take_room(count), count);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(intptr_t gpu, unsigned *count, void *items)
{
    return add_processes(gpu, "graphics", 3, items, take_room(count), count);
}

int nvmlDeviceGetProcessUtilization(intptr_t gpu, void *items, unsigned *count,
                                    unsigned long long since)
{
    unsigned room = take_room(count);

    return add_processes(gpu, "compute", 4, items, room, count)
               ?: add_processes(gpu, "graphics", 4, items, room, count);
}
