/*
 * All that is known of one family of devices. Each is defined in lib/drivers, and has a row in that
 * folder's meson.build.
 */
#pragma once

#include "host/modules.h"
#include "model/reasons.h"

#define PLATFORM_FOLDER "/sys/bus/platform/devices"
#define ALL_16_BIT "fp32 fp16 bf16"

struct device;
struct observations;
struct sampler;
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

/* For a driver's own tables of device ids, which end with an empty row. */
struct id_range {
    unsigned first, last;
};

static inline bool id_is_in(unsigned id, const struct id_range *ranges)
{
    for (; ranges->last; ranges++)
        if (id >= ranges->first && id <= ranges->last)
            return true;
    return false;
}

struct soc_model {
    const char *compatible; /* pattern */
    const char *name;
    bool excluded;
};

/* What a backend's status code says of a device. Any other code is about the caller. */
struct backend_error {
    int64_t code;
    bool is_final; /* otherwise it has to come twice */
    enum cause cause;
    const char *seen;
};

/* A library, tool or ioctl that knows what sysfs does not tell. Its code is only in the worker. */
struct backend {
    const char *name;    /* there, and in answers.json */
    unsigned groups;     /* of the metrics that it gives */
    const char *modules; /* words: the kernel drivers whose devices it serves; NULL: any */
    const struct backend_error *errors; /* ends with an empty row; or NULL */
    bool opens_node;                    /* the first of a device that is not integrated */
    bool may_wake;           /* a suspended device, once for each time that its driver binds */
    bool touches_all;        /* of its devices, whichever it is asked about... */
    const char *card_folder; /* ...which have an entry here, also if they are ignored */
    const char *list_nodes;  /* words: if one exists and sysfs shows no device, it lists them */
};

/* A PCI function that matches, and is only the second screen of the GPU beside it. */
struct second_screen {
    const char *address;        /* how that ends */
    const struct id_range *ids; /* NULL: any */
};

/* Which of the files that a driver's `sample` reads do not put off the device's suspend. */
enum quiet_files { QUIET_NONE, QUIET_MEMORY, QUIET_ALL };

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
    const char *other_nodes;  /* words: patterns of nodes that `probe` looks for by itself */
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
    const char *bridge_vendor; /* of the PCI bridges that are part of the card */
    struct second_screen second_screen;

    /* How it is sampled. */
    const struct backend *backend;
    enum quiet_files quiet_files;
    const char *tile_chips; /* how the names of hwmon chips begin that cover only a part of it */
    const char *busy_file;  /* for a card that narrows its link while idle: its load in percent */
    bool narrows_when_idle; /* the same where only its backend knows the load */
    const char *processors; /* an NPU's: patterns of the CPU models that have one, parted by | */
    const char *waking_clients; /* words: kernel drivers whose fdinfo puts off its suspend */
    uint64_t autosuspend_usec;  /* where sysfs does not show the delay */
    bool
        totals_from_clients; /* the memory in use, if it lacks that, is the sum of its processes' */
    const char *reset_command; /* followed by its bus id. NULL: bind it again */

    /* Each hook is optional. */

    /* Adds the devices that no bus's table leads to. It runs after the buses have been walked. */
    void (*enumerate)(struct scan *scan);

    /* Learns the device's own facts, and if it is ready, its APIs. By default probe_plain(). */
    void (*probe)(struct scan *scan, struct device *device);

    /* For a device with no driver: narrows `choice` to its generation... */
    void (*choose_module)(const struct device *device, struct module_choice *choice);

    /* ...and gives it this reason, and is true, if the installed driver is for another. */
    bool (*diagnose)(struct scan *scan, struct device *device, const struct module_files *files,
                     enum reason reason);

    /* Reads the groups that the sampler asks for. It may hang. By default sample_plain(). */
    void (*sample)(struct sampler *sampler);

    /* Says what the latest samples show of its health. It reads nothing. */
    void (*check)(const struct device *device, struct observations *observations);

    /* Adds NAME=value strings that confine a program to these devices of a profile. */
    int (*add_variables)(json_object *devices, struct strv *variables);

    /* For a device whose id is not its name on a bus: that id, and how to find its folder. */
    const char *fixed_id;
    bool (*locate)(struct root *root, char ret_folder[TEXT_SIZE]);
};
