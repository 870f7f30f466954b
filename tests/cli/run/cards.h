/* Machines with several cards, numbered from 0. Card N is at 0000:0(N+1):00.0. */
#pragma once

#include "tests/probe/hardware.h"

#define CTL "hwprobectl --root m "
#define CARD(n) "pci-0000:0" #n ":00.0"
#define KFD_NODE "m/sys/class/kfd/kfd/topology/nodes/%d"

static inline const char *slot_of(int card)
{
    return format("0000:%02x:00.0", card + 1);
}

static inline void nvidia_cards(int count)
{
    machine_base();
    for (int card = 0; card < count; card++)
        machine_nvidia_card(slot_of(card), card);
}

static inline void give_uuids(int count)
{
    for (int card = 0; card < count; card++)
        must("echo 'GPU UUID: GPU-%d%d%d' >>m/proc/driver/nvidia/gpus/%s/information", card, card,
             card, slot_of(card));
}

/* With a `unique_id` of 0 it has no UUID. */
static inline void kfd_node(int node, int card, int unique_id)
{
    put(format(KFD_NODE "/properties", node),
        format("simd_count 192\nsimd_per_cu 2\ngfx_target_version 110000\nlocation_id %d\n"
               "drm_render_minor %d\nunique_id %d\n",
               (card + 1) << 8, 128 + card, unique_id));
}

/* Of 24 GB, and KFD's node `card` + 1. Returns its folder. */
static inline const char *radeon(int card, int free_gb)
{
    const char *folder = machine_pci(slot_of(card), "1002:744c", "030000", "amdgpu");
    const char *render = format("renderD%d", 128 + card);

    put_in(folder, "mem_info_vram_total", "24000000000");
    put_in(folder, "mem_info_vram_used", format("%lld", (24 - free_gb) * 1000000000LL));
    put("m/dev/kfd", "");
    machine_class_device(folder, "drm", render, format("dri/%s", render));
    kfd_node(card + 1, card, 0);
    return folder;
}

#define SAY "echo $HWPROBE_DEVICES"

/* Returns once the command has its devices. */
static inline struct process *hold(const char *run_and_options)
{
    struct process *holder = start("%s -- sh -c '" SAY "; exec sleep 600'", run_and_options);

    assert_contains(next_line(holder), "pci-");
    return holder;
}

/* Returns once it is in the queue. Its next line is the devices that it gets. */
static inline struct process *enqueue(const char *options)
{
    struct process *waiter = start(CTL "run --wait %s -- sh -c '" SAY "; exec sleep 600'", options);

    assert_contains(next_line(waiter), "waiting, since");
    return waiter;
}

/* A process of ROCm's with memory on KFD's `node`. With a `command`, /proc shows it. */
static inline void rocm_process(int pid, const char *command, int node, int gigabytes)
{
    put(format(KFD_NODE "/gpu_id", node), format("%d\n", 1000 + node));
    put(format("m/sys/class/kfd/kfd/proc/%d/vram_%d", pid, 1000 + node),
        format("%d000000000\n", gigabytes));
    if (!command)
        return;
    put(format("m/proc/%d/comm", pid), format("%s\n", command));
    put(format("m/proc/%d/status", pid), "Name:\tany\nUid:\t65534\t65534\t65534\t65534\n");
}

/* Card 0 of 192 GB in four partitions, with the render nodes 128 to 131. Returns its folder. */
static inline const char *partitioned_instinct(void)
{
    const char *folder = radeon(0, 24);

    put_in(folder, "mem_info_vram_total", "192000000000");
    put_folder("m/sys/class/kfd/kfd/proc");
    for (int part = 0; part < 4; part++) {
        put(format(KFD_NODE "/properties", part + 1),
            format("simd_count 304\nsimd_per_cu 4\ngfx_target_version 90402\nlocation_id %d\n"
                   "drm_render_minor %d\nunique_id 77\n",
                   256 + part, 128 + part));
        put(format(KFD_NODE "/mem_banks/0/properties", part + 1), "size_in_bytes 48000000000\n");
        put(format("m/dev/dri/renderD%d", 128 + part), "");
    }
    return folder;
}
