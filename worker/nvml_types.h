/* Our declarations of what NVML takes and gives. A test holds each to NVIDIA's nvml.h. */
#pragma once

enum {
    SUCCESS = 0,
    NOT_SUPPORTED = 3,
    NO_PERMISSION = 4,
    TOO_SMALL = 7,
    NO_LIBRARY = 12,
    NO_FUNCTION = 13,
    GPU_LOST = 15,
    RESET_REQUIRED = 16,
};

enum {
    THRESHOLD_SHUTDOWN = 0,
    THRESHOLD_SLOWDOWN = 1,
    THRESHOLD_MEMORY_MAX = 2,
    THRESHOLD_GPU_MAX = 3
};
enum { SENSOR_CHIP = 0 };
enum { GRAPHICS_CLOCK = 0, MEMORY_CLOCK = 2 };
enum { OVER_NVLINK = 2, P2P_OK = 0 };

enum { MOST_LINKS = 36 };
enum { PCI_INFO_ROOM = 256 };

/* Why the clock is down. */
enum {
    APPLICATION_CLOCKS = 0x2,
    POWER_CAP = 0x4,
    HARDWARE_SLOWDOWN = 0x8,
    SOFTWARE_THERMAL = 0x20,
    HARDWARE_THERMAL = 0x40,
    POWER_BRAKE = 0x80,
};

#define NVML_VERSIONED(object, version) ((unsigned)sizeof(object) | (version) << 24)

struct nvml_temperature {
    unsigned version;
    int sensor;
    unsigned celsius;
};

struct nvml_memory {
    unsigned long long total, free, used;
};

/* Here `used` leaves out what the driver has reserved. */
struct nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

/* Of a MIG instance. */
struct nvml_attributes {
    unsigned multiprocessors, other_counts[7];
    unsigned long long megabytes;
};

struct nvml_utilization {
    unsigned cores, memory;
};

/* Of the _v2 functions. That of _v3 was larger in some releases of driver 535. */
struct nvml_process {
    unsigned pid;
    unsigned long long bytes;
    unsigned gpu_instance, compute_instance;
};

struct nvml_process_load {
    unsigned pid;
    unsigned long long usec;
    unsigned cores, memory, encoder, decoder;
};

enum { ECC_CORRECTED = 0, ECC_UNCORRECTED = 1, SINCE_DRIVER_LOAD = 0 };

enum {
    FIELD_RETIRED_SINGLE_BIT = 29,
    FIELD_RETIRED_DOUBLE_BIT = 30,
    FIELD_RETIRED_PENDING = 31,
    FIELD_LINK_CRC_FLIT = 38,
    FIELD_LINK_CRC_DATA = 45,
    FIELD_MEMORY_TEMPERATURE = 82,
    FIELD_LINK_COUNT = 91,
    FIELD_LINK_REPLAYS = 161,
    FIELD_LINK_RECOVERIES = 162,
    FIELD_LINK_CRC = 163,
    FIELD_LINK_STATE = 165,
    FIELD_SHUTDOWN_MARGIN = 193,
    FIELD_SLOWDOWN_MARGIN = 194,
    FIELD_GPU_MAX_MARGIN = 196,
    FIELD_RECOVERY_ACTION = 230,
};

enum {
    VALUE_UNSIGNED = 1,
    VALUE_UNSIGNED_LONG = 2,
    VALUE_UNSIGNED_LONG_LONG = 3,
    VALUE_SIGNED = 5
};
enum link_state { LINK_REFUSED = -1, LINK_DOWN, LINK_UP, LINK_ASLEEP };
enum { REMOTE_IS_SWITCH = 2 };

struct nvml_margin {
    unsigned version;
    int celsius;
};

struct health_field {
    unsigned id, scope;
    long long timestamp, latency;
    int type, status;
    union {
        unsigned narrow;
        unsigned long plain;
        unsigned long long wide;
    } value;
};

struct health_fabric {
    unsigned char cluster[16];
    int status;
    unsigned clique;
    unsigned char state;
};

struct health_fabric_v3 {
    unsigned version;
    unsigned char cluster[16];
    int status;
    unsigned clique;
    unsigned char state;
    unsigned mask;
    unsigned char summary;
};

/* The functions that we call, each as nvmlNAME. A GPU's handle and a struct are void pointers. */
// clang-format off
#define NVML_FUNCTIONS(X) \
    X(Init_v2, void) \
    X(SystemGetDriverVersion, char *, unsigned) \
    X(DeviceGetCount_v2, unsigned *) \
    X(DeviceGetHandleByIndex_v2, unsigned, void *) \
    X(DeviceGetHandleByPciBusId_v2, const char *, void *) \
    X(DeviceGetPciInfo_v3, void *, void *) \
    X(DeviceGetName, void *, char *, unsigned) \
    X(DeviceGetUUID, void *, char *, unsigned) \
    X(DeviceGetIndex, void *, unsigned *) \
    X(DeviceGetMinorNumber, void *, unsigned *) \
    X(DeviceGetNumGpuCores, void *, unsigned *) \
    X(DeviceGetCudaComputeCapability, void *, int *, int *) \
    X(DeviceGetNvLinkRemotePciInfo_v2, void *, unsigned, void *) \
    X(DeviceGetNvLinkRemoteDeviceType, void *, unsigned, unsigned *) \
    X(DeviceGetSerial, void *, char *, unsigned) \
    X(DeviceGetP2PStatus, void *, void *, unsigned, unsigned *) \
    X(DeviceGetMigMode, void *, unsigned *, unsigned *) \
    X(DeviceGetMaxMigDeviceCount, void *, unsigned *) \
    X(DeviceGetMigDeviceHandleByIndex, void *, unsigned, void *) \
    X(DeviceGetGpuInstanceId, void *, unsigned *) \
    X(DeviceGetComputeInstanceId, void *, unsigned *) \
    X(DeviceGetAttributes_v2, void *, void *) \
    X(DeviceGetMemoryInfo, void *, void *) \
    X(DeviceGetMemoryInfo_v2, void *, void *) \
    X(DeviceGetTemperature, void *, unsigned, unsigned *) \
    X(DeviceGetTemperatureV, void *, void *) \
    X(DeviceGetTemperatureThreshold, void *, unsigned, unsigned *) \
    X(DeviceGetCurrentClocksEventReasons, void *, unsigned long long *) \
    X(DeviceGetCurrentClocksThrottleReasons, void *, unsigned long long *) \
    X(DeviceGetPowerUsage, void *, unsigned *) \
    X(DeviceGetEnforcedPowerLimit, void *, unsigned *) \
    X(DeviceGetTotalEnergyConsumption, void *, unsigned long long *) \
    X(DeviceGetUtilizationRates, void *, void *) \
    X(DeviceGetClockInfo, void *, unsigned, unsigned *) \
    X(DeviceGetFanSpeed, void *, unsigned *) \
    X(DeviceGetCurrPcieLinkGeneration, void *, unsigned *) \
    X(DeviceGetCurrPcieLinkWidth, void *, unsigned *) \
    X(DeviceGetComputeRunningProcesses_v2, void *, unsigned *, void *) \
    X(DeviceGetGraphicsRunningProcesses_v2, void *, unsigned *, void *) \
    X(DeviceGetProcessUtilization, void *, void *, unsigned *, unsigned long long) \
    X(DeviceGetMarginTemperature, void *, void *) \
    X(DeviceGetComputeMode, void *, unsigned *) \
    X(DeviceGetPcieReplayCounter, void *, unsigned *) \
    X(DeviceGetFieldValues, void *, int, void *) \
    X(DeviceGetTotalEccErrors, void *, unsigned, unsigned, unsigned long long *) \
    X(DeviceGetRemappedRows, void *, unsigned *, unsigned *, unsigned *, unsigned *) \
    X(DeviceGetGpuFabricInfo, void *, void *) \
    X(DeviceGetGpuFabricInfoV, void *, void *) \
    X(DeviceGetNvLinkState, void *, unsigned, unsigned *)
// clang-format on
