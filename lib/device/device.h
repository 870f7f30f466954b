/* One accelerator while it is being scanned, and the scan that it is part of. */
#pragma once

#include "device/driver.h"
#include "model/reasons.h"
#include "util/pci_address.h"

/* Text is "" and numbers are 0 while unknown. */
struct device {
    const struct driver *driver;
    const struct pci_model *model; /* or NULL */
    char path[TEXT_SIZE];          /* its folder in sysfs */
    unsigned vendor_id, device_id;
    size_t ordinal;       /* its place among the devices of its kind under the same module... */
    size_t peers;         /* ...and their count */
    bool bound;           /* to any driver */
    bool ready;           /* bound to a driver of this machine's, and responding */
    bool ignored;         /* so neither touched nor listed */
    json_object *answers; /* of each tool that knows it, by topic */
    bool answer_is_news;  /* its driver's tool has just looked at it */
    json_object *state;   /* see state.h */
    json_object *extras;  /* keys of its record that only some drivers have */
    char missing[256];    /* nodes that it needs */

    char id[96], bus_id[32], name[128];
    const char *kind, *vendor, *source, *dtypes;
    char module[48]; /* the kernel's driver */
    char driver_version[48], target[16];
    char nodes[512], apis[64]; /* as words */
    int64_t mem_bytes, vram_bytes, gtt_bytes, compute_units, pcie_gen, pcie_width;
    int64_t numa_node; /* -1 while unknown */
    struct cpuset local_cpus;
    bool removable, asleep, has_power_state;
    bool may_doze; /* it falls asleep if left alone... */
    bool resting;  /* ...and is left alone, since an earlier scan has its facts */
    enum reason reason;
    enum cause cause;
    char explanation[1024];
    char hint[512];
};

/* A device in /sys/class that stands for a node in /dev. */
struct class_device {
    const char *class;
    char name[64];
    char path[TEXT_SIZE];
    char parent[TEXT_SIZE];
    char bus_id[32]; /* of the parent, if that is a PCI device */
    char owner[96];  /* the id of its accelerator */
};

struct scan {
    struct probe *probe;
    struct root *root;
    json_object *facts;
    json_object *answers; /* what this scan has used; the rest is forgotten */
    bool wsl;
    struct device **devices;
    size_t count;
    struct class_device *class_devices;
    size_t n_class_devices;
    json_object *before;  /* the last profile's accelerators, by id */
    json_object *notes;   /* what a driver reads once for all of its devices, under any key */
    char last_module[64]; /* that the ladder looked for, and what it found */
    struct module_files last_files;
};

/* Visits the devices that are not ignored. */
#define SCAN_FOREACH(device_, scan)                                                                \
    for (size_t device_##_index = 0; device_##_index < (scan)->count; device_##_index++)           \
        for (struct device * (device_) = (scan)->devices[device_##_index];                         \
             (device_) && !(device_)->ignored; (device_) = NULL)

#define DEVICE_FILE(device, name) TEXT("%s/%s", (device)->path, name)

/* Failures of scan_add (NULL) and scan_check are kept as the root's refusal. */
struct device *scan_add(struct scan *scan, const struct driver *driver, const char *source,
                        const char *id, const char *path);
struct device *scan_find(struct scan *scan, const char *id);
void device_read_module(struct scan *scan, struct device *device);
void device_read_power(struct scan *scan, struct device *device);
/* The first reason is the deepest, so it stays. */
void device_set_cause(struct device *device, enum reason reason, enum cause cause,
                      const char *format, ...) printf_like(4, 5);
#define device_set_reason(device, reason, ...)                                                     \
    device_set_cause(device, reason, CAUSE_NONE, __VA_ARGS__)
/* For what may go wrong with a usable device. The first hint stays too. */
void device_set_hint(struct device *device, enum cause cause, const char *format, ...)
    printf_like(3, 4);
/* NULL if that tool has said nothing of it. */
json_object *device_answer(const struct device *device, const struct tool *tool);
/* Sets `peers` to those of these ids that are other devices in the profile. */
int device_set_peers(struct scan *scan, struct device *device, const struct strv *ids);
void device_free(struct device *device);
/* What was last published of it, or NULL; the second, only if it cannot be read now. */
json_object *scan_previous(const struct scan *scan, const struct device *device);
json_object *scan_previous_if_unread(const struct scan *scan, const struct device *device);
json_object *device_to_json(const struct scan *scan, const struct device *device);
void scan_check(struct scan *scan, int r);
