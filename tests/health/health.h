/* Short ways to make a machine ill, and to ask how it is. */
#pragma once

#include <stdio.h>

#include "tests/support/bus.h"
#include "tests/support/machine.h"

#define NVIDIA "0000:01:00.0"
#define AMD "0000:03:00.0"
#define INTEL "0000:04:00.0"

#define XID(number) "NVRM: Xid (PCI:0000:01:00): " #number ", pid=7, name=job, words"
#define LIVE_WITH_LOG                                                                              \
    "UMOCKDEV_DIR=$PWD/m "                                                                         \
    "LD_PRELOAD=$BUILD/tests/health/kmsg-stand-in.so:libumockdev-preload.so.0 "
#define SERVE "hwprobed --root m --state-dir state"

/* "failed: off_the_bus program_error", "ok", or "unknown". */
static inline const char *verdict_of(const char *command)
{
    struct result result = run("%s --json health", command);

    ck_assert_msg(*result.out, "%s", result.err);
    if (result.status == 3)
        return "unknown";
    return jq(result.out, "[.health, (.findings | map(.code) | join(\" \") | select(. != \"\"))] | "
                          "join(\": \")");
}

#define assert_replay(expected) ck_assert_str_eq(verdict_of("hwprobectl --root m"), expected)
#define assert_served(expected) ck_assert_str_eq(verdict_of("hwprobectl"), expected)

/* After a scan that began now. */
#define assert_rescanned(expected)                                                                 \
    do {                                                                                           \
        call("Rescan");                                                                            \
        assert_served(expected);                                                                   \
    } while (0)

static inline void kernel_says(const char *line)
{
    static int seq;
    FILE *log = fopen("m/dev/kmsg", "ae");

    ck_assert_ptr_nonnull(log);
    fprintf(log, "3,%d,%d000000,-;%s\n SUBSYSTEM=pci\n", seq, seq + 1, line);
    seq++;
    fclose(log);
}

static inline void new_boot(void)
{
    static int boots;

    put("m/proc/sys/kernel/random/boot_id", format("boot-%d\n", ++boots));
    put("m/dev/kmsg", "");
}

static inline void reboot_daemon(void)
{
    ck_assert_int_eq(daemon_stop(SIGTERM), 0);
    new_boot();
    daemon_start(SERVE);
}

static inline const char *one_nvidia_card(void)
{
    machine_base();
    new_boot();
    return machine_nvidia_card(NVIDIA, 0);
}

static inline const char *intel_card(const char *bus_id)
{
    const char *folder = machine_pci(bus_id, "8086:56a0", "030000", "i915");

    machine_class_device(folder, "drm", "renderD129", "dri/renderD129");
    return folder;
}

/* Puts a new bridge right above the PCI device in `folder`. Returns the bridge's folder. */
static inline const char *put_behind_bridge(const char *folder, const char *bus_id, const char *ids)
{
    const char *bridge = machine_pci(bus_id, ids, "060400", "pcieport");

    must("mv %s %s/ && ln -s %s/$(basename %s) %s && for link in $(find %s/*/ -type l); do "
         "case $(readlink $link) in ../../../../*) ln -sfn ../$(readlink $link) $link;; esac; done",
         folder, bridge, bus_id, folder, folder, bridge);
    return bridge;
}

static inline void put_widths(const char *folder, int current, int most)
{
    put_in(folder, "current_link_width", format("%d", current));
    put_in(folder, "max_link_width", format("%d", most));
}

/* The folder of data that is not in the repository. */
static inline const char *shared_or_skip(void)
{
    const char *folder = getenv("HWPROBE_SHARED") ?: format("%s/../shared", getenv("SOURCE"));

    if (!exists(format("%s/population", folder)))
        skip("it needs the captures in ../shared");
    return folder;
}
