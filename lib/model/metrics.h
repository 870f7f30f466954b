/* All that a driver or a vendor's library can say of a device, as one table. */
#pragma once

#include "model/keys.h"
#include "util/base.h"

/* A request names groups of metrics, and its reply replaces only their values. */
enum group {
    GROUP_FACTS = 1 << 0,    /* what goes into the profile; a failed query takes none away */
    GROUP_THERMAL = 1 << 1,  /* polled */
    GROUP_COUNTERS = 1 << 2, /* polled, for health */
    GROUP_LOAD = 1 << 3,     /* only when a client asks */
    GROUP_PROCESSES = 1 << 4,
    GROUP_ALL = (1 << 5) - 1,
};

enum { GROUP_COUNT = 5 };

#define MOST_BYTES (64 * KIB * GIB)

/*
 * The keys of a reading. A row has: its name, key, group and form; the least and most that hardware
 * could mean by it; its Prometheus name, how many of those units one of ours is, and what it is.
 * One that is drawn on a timeline also has its name and unit there, and how many of ours make one.
 * The bus value, the selector's field and the Python type follow from the row.
 */
// clang-format off
#define READING_METRICS(X) \
    X(BUSY, "busy_percent", GROUP_LOAD, FORM_LEVEL, 0, 100, \
      "busy_ratio", 0.01, "The share of time in which it had work.", \
      "load", "%", 1) \
    X(MEM_USED, "mem_used_bytes", GROUP_LOAD, FORM_SIZE, 0, MOST_BYTES, \
      "memory_used_bytes", 1, "Its memory that is in use.", \
      "memory", "MB", 1000000) \
    X(MEM_FREE, "mem_free_bytes", GROUP_LOAD, FORM_SIZE, 0, MOST_BYTES, \
      "memory_free_bytes", 1, "The memory that a new job could get on it.") \
    X(TEMP, "temp_mc", GROUP_THERMAL, FORM_LEVEL, -60000, 200000, \
      "temperature_celsius", 0.001, "The temperature of its chip.") \
    X(MEM_TEMP, "mem_temp_mc", GROUP_THERMAL, FORM_LEVEL, 1, 200000, \
      "memory_temperature_celsius", 0.001, "The temperature of its memory.") \
    X(POWER, "power_mw", GROUP_THERMAL, FORM_LEVEL, 0, 10000000, \
      "power_watts", 0.001, "What it draws.", \
      "power", "W", 1000) \
    X(POWER_LIMIT, "power_limit_mw", GROUP_THERMAL, FORM_LEVEL, 1, 10000000, \
      "power_limit_watts", 0.001, "What it may draw for long.") \
    X(ENERGY, "energy_mj", GROUP_LOAD, FORM_COUNTER, 1, 1000000000000000, \
      "energy_joules_total", 0.001, "What it has drawn since its driver started.") \
    X(CLOCK, "clock_mhz", GROUP_LOAD, FORM_LEVEL, 0, 10000, \
      "clock_hertz", 1000000, "The clock of its cores.", \
      "clock", "MHz", 1) \
    X(MEM_CLOCK, "mem_clock_mhz", GROUP_LOAD, FORM_LEVEL, 0, 40000, \
      "memory_clock_hertz", 1000000, "The clock of its memory.") \
    X(FAN, "fan_rpm", GROUP_LOAD, FORM_LEVEL, 0, 30000, \
      "fan_rpm", 1, "The speed of its fastest fan.") \
    X(FAN_DRIVE, "fan_percent", GROUP_LOAD, FORM_LEVEL, 0, 150, \
      "fan_ratio", 0.01, "The share of their top speed that is asked of its fans.") \
    X(LINK_GEN, "link_gen", GROUP_LOAD, FORM_LEVEL, 1, 8, \
      "link_generation", 1, "The PCIe generation that its link runs at now.") \
    X(LINK_WIDTH, "link_width", GROUP_LOAD, FORM_LEVEL, 1, 32, \
      "link_lanes", 1, "The PCIe lanes that its link uses now.") \
    X(THROTTLED, "throttled", GROUP_THERMAL, FORM_CAUSES, 0, (1 << THROTTLE_COUNT) - 1, \
      "throttled", 1, "Whether this cause is holding its clock down.") \
    X(PROCESS_COUNT, "process_count", GROUP_LOAD, FORM_LEVEL, 0, 1000000, \
      "processes", 1, "How many processes its driver counts on it.")

#define INNER_FACT(X, name, key, least, most) X(name, key, GROUP_FACTS, FORM_LEVEL, least, most)
#define INNER_COUNT(X, name, key) X(name, key, GROUP_COUNTERS, FORM_LEVEL, 0, INT64_MAX / 2)

/* What only hwprobe itself goes by. Snapshots hold these keys in answers.json, so they stay. */
#define INNER_METRICS(X) \
    X(START_STATUS, "start_status", GROUP_ALL, FORM_LEVEL, 1, 999) \
    X(STATUS, "status", GROUP_ALL, FORM_LEVEL, 0, 999) \
    X(NAME, "name", GROUP_FACTS, FORM_TEXT) \
    X(UUID, "uuid", GROUP_FACTS, FORM_TEXT) \
    X(SERIAL, "serial", GROUP_FACTS, FORM_TEXT) \
    X(DRIVER_VERSION, "driver_version", GROUP_FACTS, FORM_TEXT) \
    X(RUNTIME_VERSION, "runtime_version", GROUP_FACTS, FORM_TEXT) \
    X(PEERS, "peers", GROUP_FACTS, FORM_LIST) \
    X(CARDS, "cards", GROUP_FACTS, FORM_LIST) \
    INNER_FACT(X, MEM_SIZE, "mem_bytes", MIB, MOST_BYTES) \
    INNER_FACT(X, CAPABILITY, "capability", 10, 999) \
    INNER_FACT(X, CORES, "cores", 1, 10000000) \
    INNER_FACT(X, MINOR, "minor", 0, 254) \
    INNER_FACT(X, INDEX, "index", 0, 1023) \
    INNER_FACT(X, TEMP_MAX, "max_mc", 1, 200000) \
    INNER_FACT(X, TEMP_SLOWDOWN, "slowdown_mc", 1, 200000) \
    INNER_FACT(X, TEMP_SHUTDOWN, "shutdown_mc", 1, 200000) \
    INNER_FACT(X, MEM_TEMP_MAX, "mem_max_mc", 1, 200000) \
    X(COMPUTE_MODE, "compute_mode", GROUP_FACTS | GROUP_COUNTERS, FORM_LEVEL, 0, 3) \
    X(FABRIC_STATE, "health_fabric_state", GROUP_FACTS | GROUP_COUNTERS, FORM_LEVEL, 0, 255) \
    X(MIG_ENABLED, "mig_enabled", GROUP_FACTS | GROUP_COUNTERS, FORM_LEVEL, 0, 1) \
    X(MIG_INSTANCES, "mig_instances", GROUP_FACTS | GROUP_COUNTERS, FORM_LEVEL, 0, 64) \
    X(MIG_MEM_SIZE, "mig_mem_bytes", GROUP_FACTS | GROUP_COUNTERS, FORM_LEVEL, MIB, MOST_BYTES) \
    X(MIG_DEVICES, "mig_devices", GROUP_FACTS | GROUP_COUNTERS, FORM_LIST) \
    X(SOFTWARE_THROTTLING, "may_be_throttling", GROUP_THERMAL, FORM_LEVEL, 0, 1) \
    X(INSTANCES, "instances", GROUP_LOAD, FORM_LIST) \
    X(COMPUTE_PROCESSES, "compute_processes", GROUP_LOAD, FORM_LEVEL, 0, 1000000) \
    X(PROCESSES, "processes", GROUP_PROCESSES, FORM_LIST) \
    X(PROCESSES_HIDDEN, "processes_hidden", GROUP_PROCESSES, FORM_LEVEL, 1, 1) \
    INNER_COUNT(X, HEALTH_ASKED, "health_asked") \
    INNER_COUNT(X, RECOVERY_ACTION, "health_recovery") \
    INNER_COUNT(X, SLOWDOWN_REASONS, "health_slowdown") \
    INNER_COUNT(X, ECC_CORRECTED, "health_ecc_corrected") \
    INNER_COUNT(X, ECC_UNCORRECTED, "health_ecc_uncorrected") \
    INNER_COUNT(X, ECC_DEFERRED, "health_ecc_deferred") \
    INNER_COUNT(X, ECC_WITHHELD, "health_ecc_withheld") \
    X(ECC_BLOCKS, "health_ecc_blocks", GROUP_COUNTERS, FORM_TEXT) \
    INNER_COUNT(X, ROWS_UNCORRECTED, "health_rows_uncorrected") \
    INNER_COUNT(X, PAGES_RETIRED, "health_pages_retired") \
    INNER_COUNT(X, REMAP_PENDING, "health_remap_pending") \
    INNER_COUNT(X, REMAP_FAILED, "health_remap_failed") \
    INNER_COUNT(X, FABRIC_STATUS, "health_fabric_status") \
    INNER_COUNT(X, FABRIC_SUMMARY, "health_fabric_summary") \
    INNER_COUNT(X, PEER_LINKS_UP, "health_links_up") \
    INNER_COUNT(X, PEER_LINK_ERRORS, "health_link_errors") \
    INNER_COUNT(X, PEER_LINK_RECOVERIES, "health_link_recoveries") \
    INNER_COUNT(X, PCIE_REPLAYS, "health_pcie_replays") \
    INNER_COUNT(X, NARROW_GEN, "narrow_gen") \
    INNER_COUNT(X, AER_CORRECTED, "aer_corrected") \
    INNER_COUNT(X, AER_NONFATAL, "aer_nonfatal") \
    INNER_COUNT(X, AER_FATAL, "aer_fatal") \
    INNER_COUNT(X, NARROW_WIDTH, "narrow_width") \
    X(NARROW_LINK, "narrow_link", GROUP_COUNTERS, FORM_TEXT)
// clang-format on

#define METRIC_ENUM(name, ...) METRIC_##name,
enum metric { READING_METRICS(METRIC_ENUM) INNER_METRICS(METRIC_ENUM) METRIC_COUNT };

enum metric_form {
    FORM_LEVEL,
    FORM_SIZE,
    FORM_COUNTER, /* it only grows */
    FORM_CAUSES,  /* a bit for each cause; in a record, a list of their names */
    FORM_TEXT,
    FORM_LIST,
};

/* Of METRIC_COMPUTE_MODE: it takes no process, or one at a time. */
enum { COMPUTE_PROHIBITED = 2, COMPUTE_EXCLUSIVE = 3 };

/* Of METRIC_START_STATUS: the library is not of the loaded driver's version. */
enum { START_VERSION_MISMATCH = 18 };

enum throttle {
    THROTTLE_POWER,
    THROTTLE_THERMAL,
    THROTTLE_CURRENT,
    THROTTLE_HARDWARE,
    THROTTLE_SETTING,
    THROTTLE_COUNT
};

extern const char *const throttle_names[THROTTLE_COUNT];

struct metric_row {
    const char *key;
    unsigned groups;
    enum metric_form form;
    int64_t least, most;
    const char *export_name;
    double export_scale;
    const char *help;
    const char *track, *track_unit; /* or NULL */
    int64_t per_track_unit;
};

/* Of one device's reading, without the processes, which never go over the bus. */
extern const struct key reading_keys[];

extern const struct metric_row metrics[METRIC_COUNT];

#define READING_METRIC_FOREACH(row)                                                                \
    for (const struct metric_row *(row) = metrics; (row)->export_name; (row)++)
