/* Builds machine trees in ./m, laid out as the kernel lays them out. */
#pragma once

#include "tests/support/harness.h"

/* Goes before a command, so that it takes ./m for the live machine and runs vendor tools. */
#define LIVE "UMOCKDEV_DIR=$PWD/m LD_PRELOAD=libumockdev-preload.so.0 "

/* Two x86-64 cores with AVX2 and 16,000,000 kB, and nothing else. */
void machine_base(void);

/*
 * Adds a PCI device from "0000:01:00.0", "10de:2684" and "030000", bound to `driver` unless that
 * is NULL. Returns its folder.
 */
const char *machine_pci(const char *bus_id, const char *ids, const char *class, const char *driver);
void machine_unplug(const char *bus_id);

/* Adds a device in /sys/class below `parent`, and /dev/NODE unless that is NULL. Returns its
 * folder. */
const char *machine_class_device(const char *parent, const char *class, const char *name,
                                 const char *node);

/* A working card of 24 GiB with ROCm: amdgpu, renderD128, KFD and gfx1100. Returns its folder. */
const char *machine_amd_card(const char *bus_id);

/* A card under the nvidia driver, with /dev/nvidiaMINOR and the other nodes. Returns its folder. */
const char *machine_nvidia_card(const char *bus_id, int minor);

/* A ConnectX-7 with one active InfiniBand port of 400 Gb/s. Returns the port's folder. */
const char *machine_rdma_card(const char *bus_id, const char *name);

/* A zone whose passive trip is 80 degrees and whose critical trip is 105. Returns its folder. */
const char *machine_zone(int number, int millidegrees);

/* Writes `text` and a newline to FOLDER/NAME. */
void put_in(const char *folder, const char *name, const char *text);
