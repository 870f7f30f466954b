#include "model/keys.h"

#include "util/text.h"

/* vLLM-Omni builds its cluster from exactly these two. */
static const struct key cluster_keys[] = {
    { "max_khz", KEY_INT },
    { "cpus", KEY_INTS },
    { 0 },
};

static const struct key numa_keys[] = {
    { "node", KEY_INT },
    { "cpus", KEY_INTS },
    { "mem_bytes", KEY_SIZE, KEY_OPTIONAL },
    { 0 },
};

static const struct key cache_keys[] = {
    { "cluster", KEY_INT },
    { "level", KEY_INT },
    { "type", KEY_STRING },
    { "size_bytes", KEY_SIZE },
    { "shared_by", KEY_INT, KEY_OPTIONAL },
    { 0 },
};

const struct key finding_keys[] = {
    { "code", KEY_STRING },
    { "severity", KEY_STRING, .fallback = "info" },
    { "subject", KEY_STRING },
    { "message", KEY_STRING },
    { "action", KEY_STRING, .fallback = "none" },
    { "since_usec", KEY_INT },
    { "count", KEY_INT, .fallback = "1" },
    { "hint", KEY_STRING, KEY_OPTIONAL },
    { "uuid", KEY_STRING, KEY_OPTIONAL },
    { "serial", KEY_STRING, KEY_OPTIONAL },
    { "slot", KEY_STRING, KEY_OPTIONAL },
    { "cleared_usec", KEY_INT, KEY_OPTIONAL },
    { "cleared_by", KEY_STRING, KEY_OPTIONAL },
    { 0 },
};

const struct key accelerator_keys[] = {
    { "id", KEY_STRING },
    { "kind", KEY_STRING, .fallback = "ai_card" },
    { "vendor", KEY_STRING, .fallback = "unknown" },
    { "name", KEY_STRING },
    { "usable", KEY_BOOL },
    { "source", KEY_STRING, .fallback = "override" },
    { "bus_id", KEY_STRING, KEY_OPTIONAL },
    { "pci_id", KEY_STRING, KEY_OPTIONAL },
    { "pci_path", KEY_STRING, KEY_OPTIONAL },
    { "uuid", KEY_STRING, KEY_OPTIONAL },
    { "index", KEY_INT, KEY_OPTIONAL },
    { "driver", KEY_STRING, KEY_OPTIONAL },
    { "driver_version", KEY_STRING, KEY_OPTIONAL },
    { "runtime_version", KEY_STRING, KEY_OPTIONAL },
    { "firmware", KEY_STRING, KEY_OPTIONAL },
    { "nodes", KEY_STRINGS, KEY_OPTIONAL },
    { "apis", KEY_STRINGS, KEY_OPTIONAL },
    { "mem_bytes", KEY_SIZE, KEY_OPTIONAL },
    { "mem_kind", KEY_STRING, KEY_OPTIONAL },
    { "partition_mem_bytes", KEY_SIZE, KEY_OPTIONAL },
    { "vram_bytes", KEY_SIZE, KEY_OPTIONAL },
    { "gtt_bytes", KEY_SIZE, KEY_OPTIONAL },
    { "compute_units", KEY_INT, KEY_OPTIONAL },
    { "target", KEY_STRING, KEY_OPTIONAL },
    { "dtypes", KEY_STRINGS, KEY_OPTIONAL },
    { "mig_enabled", KEY_BOOL, KEY_OPTIONAL },
    { "mig_instances", KEY_INT, KEY_OPTIONAL },
    { "data_center", KEY_BOOL, KEY_OPTIONAL },
    { "numa_node", KEY_INT, KEY_OPTIONAL },
    { "local_cpus", KEY_INTS, KEY_OPTIONAL },
    { "pcie_gen", KEY_INT, KEY_OPTIONAL },
    { "pcie_width", KEY_INT, KEY_OPTIONAL },
    { "pcie_lanes", KEY_INT, KEY_OPTIONAL },
    { "peers", KEY_STRINGS, KEY_OPTIONAL },
    { "peer_links", KEY_COUNTS, KEY_OPTIONAL },
    { "nearest_nics", KEY_STRINGS, KEY_OPTIONAL },
    { "power_cap_mw", KEY_INT, KEY_OPTIONAL },
    { "boot_display", KEY_BOOL, KEY_OPTIONAL },
    { "removable", KEY_BOOL, KEY_OPTIONAL },
    { "asleep", KEY_BOOL, KEY_OPTIONAL | KEY_VOLATILE },
    { "exclusive", KEY_BOOL, KEY_OPTIONAL },
    { "silent", KEY_BOOL, KEY_OPTIONAL },
    { "route", KEY_STRING, KEY_OPTIONAL },
    { "reason_code", KEY_STRING, KEY_OPTIONAL },
    { "cause", KEY_STRING, KEY_OPTIONAL },
    { "reason", KEY_STRING, KEY_OPTIONAL },
    { "hint", KEY_STRING, KEY_OPTIONAL },
    { "health", KEY_STRING, KEY_OPTIONAL },
    { "findings", KEY_RECORDS, KEY_OPTIONAL, .members = finding_keys },
    { 0 },
};

static const struct key port_keys[] = {
    { "number", KEY_INT },
    { "state", KEY_STRING, KEY_OPTIONAL },
    { "rate_mbps", KEY_INT, KEY_OPTIONAL },
    { 0 },
};

static const struct key nic_keys[] = {
    { "id", KEY_STRING },
    { "name", KEY_STRING },
    { "kind", KEY_STRING },
    { "for_jobs", KEY_BOOL },
    { "bus_id", KEY_STRING, KEY_OPTIONAL },
    { "pci_id", KEY_STRING, KEY_OPTIONAL },
    { "pci_path", KEY_STRING, KEY_OPTIONAL },
    { "driver", KEY_STRING, KEY_OPTIONAL },
    { "firmware", KEY_STRING, KEY_OPTIONAL },
    { "board_id", KEY_STRING, KEY_OPTIONAL },
    { "numa_node", KEY_INT, KEY_OPTIONAL },
    { "local_cpus", KEY_INTS, KEY_OPTIONAL },
    { "pcie_gen", KEY_INT, KEY_OPTIONAL },
    { "pcie_width", KEY_INT, KEY_OPTIONAL },
    { "pcie_lanes", KEY_INT, KEY_OPTIONAL },
    { "ports", KEY_RECORDS, .members = port_keys },
    { "silent", KEY_BOOL, KEY_OPTIONAL },
    { "health", KEY_STRING, KEY_OPTIONAL },
    { "findings", KEY_RECORDS, KEY_OPTIONAL, .members = finding_keys },
    { 0 },
};

const struct key profile_keys[] = {
    { "schema_version", KEY_INT, KEY_DERIVED },
    { "source", KEY_STRING, .fallback = "probe" },
    { "hardware_class", KEY_STRING, KEY_DERIVED },
    { "arch", KEY_STRING, .fallback = "unknown" },
    { "host_os", KEY_STRING, .fallback = "linux" },
    { "board", KEY_STRING },
    { "chassis", KEY_STRING },
    { "bios_version", KEY_STRING, KEY_OPTIONAL },
    { "kernel_version", KEY_STRING, KEY_OPTIONAL },
    { "cpu_model", KEY_STRING },
    { "cpu_flags", KEY_STRINGS },
    { "cpu_flags_common", KEY_STRINGS },
    { "n_logical", KEY_INT },
    { "n_physical", KEY_INT },
    { "n_packages", KEY_INT },
    { "clusters", KEY_RECORDS, .members = cluster_keys },
    { "big_cpus", KEY_INTS, KEY_DERIVED },
    { "caches", KEY_RECORDS, KEY_OPTIONAL, .members = cache_keys },
    { "numa_nodes", KEY_INT, .fallback = "1" },
    { "numa_cpu_nodes", KEY_INTS },
    { "numa", KEY_RECORDS, KEY_OPTIONAL, .members = numa_keys },
    { "ram_total_bytes", KEY_SIZE },
    { "ram_available_bytes", KEY_SIZE, KEY_VOLATILE },
    { "n_dimms", KEY_INT, KEY_OPTIONAL },
    { "npu_hint", KEY_STRING, KEY_OPTIONAL },
    { "power_supply", KEY_STRING, KEY_OPTIONAL },
    { "thermal_zones", KEY_INT },
    { "thermal_state", KEY_STRING, KEY_VOLATILE, .fallback = "unknown" },
    { "accelerator", KEY_STRING, .fallback = "none" },
    { "gpu_name", KEY_STRING },
    { "gpu_mem_bytes", KEY_SIZE },
    { "gpu_sm_count", KEY_INT },
    { "gpu_capability", KEY_INTS },
    { "supports_bf16", KEY_BOOL },
    { "supports_fp16", KEY_BOOL },
    { "accelerators", KEY_RECORDS, .members = accelerator_keys },
    { "nics", KEY_RECORDS, KEY_OPTIONAL, .members = nic_keys },
    { "tags", KEY_STRINGS, KEY_DERIVED },
    { "tag_definitions", KEY_STRINGS },
    { "held_tags", KEY_STRINGS, KEY_OPTIONAL },
    { "config_errors", KEY_STRINGS, KEY_OPTIONAL },
    { "health", KEY_STRING, KEY_OPTIONAL },
    { "findings", KEY_RECORDS, KEY_OPTIONAL, .members = finding_keys },
    { "unchecked", KEY_STRINGS, KEY_OPTIONAL },
    { 0 },
};

const struct key sensor_keys[] = {
    { "id", KEY_STRING },
    { "label", KEY_STRING },
    { "state", KEY_STRING },
    { "temp_mc", KEY_INT, KEY_OPTIONAL },
    { "hot_mc", KEY_INT, KEY_OPTIONAL },
    { "assumed_hot_mc", KEY_INT, KEY_OPTIONAL },
    { "critical_mc", KEY_INT, KEY_OPTIONAL },
    { "throttling", KEY_BOOL, KEY_OPTIONAL },
    { "power_mw", KEY_INT, KEY_OPTIONAL },
    { "accelerator", KEY_STRING, KEY_OPTIONAL },
    { "asleep", KEY_BOOL, KEY_OPTIONAL },
    { 0 },
};

const struct key event_keys[] = {
    { "seq", KEY_INT },
    { "realtime_usec", KEY_INT },
    { "monotonic_usec", KEY_INT },
    { "instance", KEY_STRING },
    { "type", KEY_STRING },
    { "subject", KEY_STRING },
    { "message", KEY_STRING },
    { "old", KEY_STRING },
    { "new", KEY_STRING },
    { "severity", KEY_STRING, KEY_OPTIONAL },
    { "action", KEY_STRING, KEY_OPTIONAL },
    { 0 },
};

const struct key *key_find(const struct key *table, const char *name)
{
    for (; table->name; table++)
        if (streq(table->name, name))
            return table;
    return NULL;
}
