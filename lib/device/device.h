/* One accelerator or NIC: the facts that a scan finds, and what has been sampled of it since. */
#pragma once

#include "device/driver.h"
#include "device/pci_path.h"
#include "device/pm.h"
#include "device/source.h"

/* Text is "" and numbers are 0 while unknown. */
struct device {
    const struct driver *driver;

    /* What device_write() passes between processes. */
    char id[96], bus_id[32], pci_id[16], uuid[97], name[128];
    char kind[32], vendor[32], source[32];
    char module[48];           /* the kernel's driver */
    char path[TEXT_SIZE];      /* its folder in sysfs */
    char nodes[512], apis[64]; /* as words */
    struct pci_path pci_path;
    char serial[64], slot[32]; /* for its findings, and not in its record */
    int64_t binding; /* differs from one binding of a driver to the next, and is 0 between them */
    int64_t ordinal; /* its place among the devices of its kind under the same module */
    int64_t mem_bytes, vram_bytes, gtt_bytes;
    bool removable, in_portable, has_hwmon;
    bool lacks_nodes;  /* that its backend needs, so an error of the backend's is no fault of its */
    bool is_card_list; /* no accelerator: it stands for the backend's list of them */
    bool is_nic;       /* no accelerator either. One without a name has lost its RDMA device */
    bool for_jobs, has_ports; /* of a NIC */
    enum reason reason;
    enum cause cause;

    /* The monitor's. */
    const struct backend *backend; /* NULL if it has none, or that is turned off */
    struct source kernel, vendor_source;
    struct pm_state pm;
    enum pm_access access[2];      /* at the last poll and the last read, by enum pm_purpose */
    enum pm_access backend_access; /* at either */
    int64_t power_cap_mw;          /* the last that either source gave */

    /* Only during a scan. */
    const struct pci_model *model; /* or NULL */
    unsigned vendor_id, device_id;
    size_t siblings; /* how many devices `ordinal` counts among */
    bool bound;      /* to any driver */
    bool ready;      /* bound to a driver of this machine's, and responding */
    bool ignored;    /* so neither touched nor listed */
    bool left_idle;  /* so that it can suspend; an earlier scan has its facts */
    bool hung;       /* so it is not read */
    const char *dtypes;
    char driver_version[48], target[16];
    int64_t compute_units, pcie_gen, pcie_width;
    int64_t numa_node; /* -1 while unknown */
    struct cpuset local_cpus;
    json_object *extras; /* keys of its record that only some drivers have */
    char missing[256];   /* nodes that it needs */
    char explanation[1024], hint[512];
};

/* It owns them. A zeroed one is empty. */
struct devices {
    struct device **items;
    size_t count;
};

#define DEVICE_FOREACH(device_, list)                                                              \
    for (struct device * (device_), **device_##_at = (list)->items;                                \
         device_##_at && device_##_at < (list)->items + (list)->count &&                           \
         ((device_) = *device_##_at);                                                              \
         device_##_at++)

#define DEVICE_FILE(device, name) TEXT("%s/%s", (device)->path, name)

void device_free(struct device *device);
void devices_clear(struct devices *devices);
struct device *devices_find(const struct devices *devices, const char *id);

/* A new one at the end, with only its id. NULL without memory. */
struct device *devices_add(struct devices *devices, const char *id);

static inline bool device_is_integrated(const struct device *device)
{
    return streq(device->kind, "gpu_integrated");
}

/* The library or tool that serves it, or NULL. */
const struct backend *device_backend(const struct device *device);

/* What its backend has said of it. */
static inline const struct sample *device_facts(const struct device *device)
{
    return &device->vendor_source.latest;
}

/* The worse source decides. One that keeps a client waiting counts as a timeout. */
enum status device_status(const struct device *device);

/* The first reason is the deepest, so it stays. */
void device_set_cause(struct device *device, enum reason reason, enum cause cause,
                      const char *format, ...) printf_like(4, 5);
#define device_set_reason(device, reason, ...)                                                     \
    device_set_cause(device, reason, CAUSE_NONE, __VA_ARGS__)

/* For what may go wrong with a usable device. The first hint stays too. */
void device_set_hint(struct device *device, enum cause cause, const char *format, ...)
    printf_like(3, 4);

/* An explanation of a loss from what was seen, for when nothing better is known. */
#define DEVICE_STOPPED(device, seen)                                                               \
    TEXT("The device has stopped responding: %s. Check its power, cooling and seating, and "       \
         "reboot. "                                                                                \
         "See what happened with: sudo dmesg%s%s",                                                 \
         seen, (device)->bus_id[0] ? " | grep " : "", (device)->bus_id)

/* Its facts, with those of its backend and what either source has reported. NULL without memory. */
json_object *device_write(const struct device *device);

/* Takes the facts from such a record, or from one of a profile. It does not set `driver`. */
void device_read(struct device *device, json_object *record);
void device_read_sources(struct device *device, json_object *record);
