/*
 * All that is known of one family of devices. Each is a file in probe/drivers and a row in that
 * folder's meson.build. Nothing else in the probe names a vendor.
 */
#pragma once

#include "host/modules.h"
#include "model/reasons.h"
#include "probe/context.h"

#define PLATFORM_FOLDER "/sys/bus/platform/devices"
#define ALL_16_BIT "fp32 fp16 bf16"

struct device;
struct care;
struct gauges;
struct scan;

/* A range of ids, which matches whatever the class says. From pci.ids and the drivers' tables. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a row reads best
struct pci_model {
    unsigned vendor, first, last;
    const char *name;
    const char *kind; /* where the id proves another than the driver's */
    const char *dtypes;
    int64_t generation; /* in the driver's own terms */
    bool excluded;      /* it looks like an accelerator, and is none */
};

/* For a driver's own tables of device ids. */
struct id_range {
    unsigned first, last;
};

#define IN_RANGES(id, table) id_is_in(id, table, ELEMENTS(table))
static inline bool id_is_in(unsigned id, const struct id_range *ranges, size_t count)
{
    while (count--)
        if (id >= ranges[count].first && id <= ranges[count].last)
            return true;
    return false;
}

struct soc_model {
    const char *compatible; /* pattern */
    const char *name;
    bool excluded;
};

/* A program or library that knows what the kernel does not tell. See answers.h. */
struct tool {
    const char *topic; /* its name in answers.json */
    /* Adds a record with `bus_id` for each device; after a failure, for those that it got to. */
    int (*run)(const struct probe *probe, const struct strv *arguments, json_object *records);
    /* The same for a sample, if that can leave something out. */
    int (*poll)(const struct probe *probe, const struct strv *arguments, json_object *records);
    /* Which devices it describes. NULL: those of its driver that are bound. */
    bool (*concerns)(const struct device *device);
    /* What to tell it of one device. NULL: the bus id. */
    int (*add_arguments)(const struct device *device, struct strv *arguments);
    /* False if a record lacks something that the device should have, and is worth another try. */
    bool (*is_complete)(const struct device *device, json_object *record);
    /* Adds the devices that only the tool sees, if the kernel shows none. True if it looked. */
    bool (*find)(struct scan *scan);
    /* For a tool that needs the device's nodes: it is asked last, and this takes its answer. */
    void (*take_late_answer)(struct device *device, json_object *answer);

    const char *nodes; /* how the names in /dev begin that it cannot work without */
    bool in_helper;    /* so it cannot run without hwprobe-query */
    bool may_wake;     /* a sleeping device, once for each time that its driver binds */
    bool touches_all;  /* of its devices, whichever it is asked about */
    bool harmless;     /* touches none, and is no vendor's tool */

    bool has_readings;          /* so it is asked at each sample too... */
    const char *kernel_drivers; /* ...words: about the devices under these; NULL: under any */
    const char *card_list;      /* a folder with an entry for each card that it touches */
    const char *state_keys;     /* words: numbers in its records whose change calls for a scan */
};

/* Which of a monitoring chip's limit files mean what, where "crit" and "emergency" do not. */
struct chip_limits {
    const char *chip;
    const char *slows_down, *shuts_down;
};

/* What would drive one device. It starts as its driver's row has it. */
struct module_choice {
    const char *modules, *firmware;
    char cure[256];       /* or "" */
    char declined_by[48]; /* pattern of a module option that makes it leave this device alone */
    bool needs_modeset;
    bool is_narrowed; /* to this generation: any of `modules` will do, and no other */
};

enum pci_classes { PCI_DISPLAYS = 1 << 0, PCI_ACCELERATORS = 1 << 1 };

struct driver {
    const char *vendor;
    const char *kind;
    const char *name;    /* for a device that nothing names better */
    const char *modules; /* words: kernel modules or drivers that serve it, the usual one first */
    const char *other_modules; /* words: those that bind it, and are not the ones to advise */
    const char *without_mesa;  /* words: those of both under which Mesa does not render */
    const char *cure;          /* for no_driver, where `modprobe` is not all there is to it */

    /* Which devices are its. Each list ends with an empty row, and its first match wins. */
    const struct pci_model *pci_models;
    const struct soc_model *soc_models;
    unsigned pci_vendors[2];
    unsigned pci_classes; /* enum pci_classes: any device of those vendors in them, too */
    bool known_by_module; /* and any that one of `modules` has bound */
    bool listed_once;     /* its cores are separate devices behind one node */

    const char *class;        /* in /sys/class, of the device that has its node */
    const char *api;          /* that this node offers */
    const char *node;         /* words: patterns of its node, where no class leads to it */
    const char *node_api;     /* that such a node offers, if not `api` */
    const char *shared_nodes; /* words: also needed, and common to all its devices */
    const char *node_parent;  /* pattern of the driver or device that holds its node for it */
    const char *other_nodes;  /* words: patterns of nodes that `describe` looks for by itself */
    const char *subsystems;   /* words: udev's, beside `class`, whose events bear on it */

    const char *name_file; /* in its sysfs folder, or its class device's */
    const char *firmware;  /* words: folders or files in /lib/firmware, of which one will do */
    const char *firmware_package; /* if not linux-firmware */
    const char *module_files; /* words: patterns of other names that the usual module's file has */
    const char *iommu_off;    /* words: kernel parameters that take away an IOMMU which it needs */
    const char *dtypes;
    bool data_center;
    bool out_of_tree; /* wherever its installer puts it */
    bool needs_modeset;
    int inner_links; /* how many links, from the device up, are inside the card and may lie */
    bool works_through_vfio;
    struct chip_limits chip_limits;

    /* The rest is optional. */
    const struct tool *tool;
    const struct gauges *gauges; /* how it is sampled; see readings/gauge.h */
    /* Adds the devices that no bus's table leads to. It runs after the buses have been walked. */
    void (*find)(struct scan *scan);
    /* True of a PCI function that matches, and is only another face of the device beside it. */
    bool (*is_extra_function)(const struct device *device);
    const struct care *care; /* how its health is checked; see health/care.h */
    /* For a device with no driver: narrows `fit` to its generation... */
    void (*choose_module)(const struct device *device, struct module_choice *choice);
    /* ...and gives it this reason, and is true, if the installed driver is for another. */
    bool (*diagnose)(struct scan *scan, struct device *device, const struct module_files *files,
                     enum reason reason);
    /* Learns the device's own facts, and if it is ready, its APIs. By default describe_plain(). */
    void (*describe)(struct scan *scan, struct device *device);
    /* Adds NAME=value strings that confine a program to these devices of a profile. */
    int (*add_variables)(json_object *devices, struct strv *variables);

    /* For a device whose id is not its name on a bus: that id, and how to find its folder. */
    const char *fixed_id;
    bool (*locate)(struct root *root, char ret_folder[TEXT_SIZE]);
};
