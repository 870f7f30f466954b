/* One scan for accelerators, as the buses and the drivers see it. enumerate.c runs it. */
#pragma once

#include "device/device.h"
#include "host/modules.h"
#include "model/config.h"
#include "util/steps.h"

/* The topic in `answers` under which a snapshot has a stand-in for each UUID. */
#define ALIASES_TOPIC "uuids"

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
    /* Set by the caller, whose they stay. */
    struct root *root;
    struct steps *steps;
    const struct config *config;
    json_object *facts;           /* of the host */
    json_object *known;           /* the monitor's devices by id, as device_write() gives them */
    json_object *previous;        /* the last profile's accelerators, by id */
    json_object *answers;         /* of the hwdb and of Windows, by topic; the scan adds to them */
    bool resumed;                 /* the machine is known to have been suspended */
    json_object *remembered_nics; /* the `id` and `pci_id` of each that the machine has had */

    bool wsl;
    int64_t ram_bytes;
    struct devices devices;
    struct class_device *class_devices;
    size_t n_class_devices;
    struct strv tried_names;       /* against IgnoreDevices */
    struct strv network_functions; /* their folders */

    /* What a driver reads once for all of its devices. The scan frees both. */
    void *compute_topology;
    char *runtime_targets;

    char last_module[64]; /* that a diagnosis looked for, and what it found */
    struct module_files last_files;
};

/* Visits the accelerators that will be in the profile. */
#define SCAN_FOREACH(device_, scan)                                                                \
    DEVICE_FOREACH (device_, &(scan)->devices)                                                     \
        if ((device_)->ignored || (device_)->is_card_list || (device_)->is_nic) {                  \
        } else

void scan_clear(struct scan *scan);

/* Failures of scan_add (NULL) and scan_check are kept as the root's refusal. */
struct device *scan_add(struct scan *scan, const struct driver *driver, const char *source,
                        const char *id, const char *path);
void scan_check(struct scan *scan, int r);

/* Whether IgnoreDevices matches one of a device's names. The list ends with NULL. */
bool scan_ignores(struct scan *scan, const char *const *names);

/* What was last published of it, or NULL; the second, only if it cannot be read now. */
json_object *scan_previous(const struct scan *scan, const struct device *device);
json_object *scan_previous_if_unread(const struct scan *scan, const struct device *device);

void device_read_module(struct scan *scan, struct device *device);

/*
 * Sets `peers` and `peer_links`, of the other devices in the profile. `links` has the number of
 * direct links under each peer's id, which is negative if it is unknown.
 */
int device_set_peers(struct scan *scan, struct device *device, json_object *links);

/*
 * Tells the kernel's source what a test for this cause gave: 1 lost, 0 not, negative no evidence.
 * The device is unusable if that leaves it lost, also by an earlier scan's word.
 */
void device_test_loss(struct device *device, enum cause cause, int is_lost, const char *seen);

/* Marks the device unusable if this source has reported it lost. */
void device_apply_loss(struct device *device, const struct source *source);
