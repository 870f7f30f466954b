#include "tests/support/machine.h"

void put_in(const char *folder, const char *name, const char *text)
{
    put(format("%s/%s", folder, name), format("%s\n", text));
}

/* Relative, as in sysfs, so that it also works where the tree is not the root. */
static void link_to(const char *path, const char *target)
{
    const char *up = "";

    for (const char *slash = path + strlen("m/"); (slash = strchr(slash, '/')); slash++)
        up = format("../%s", up);
    put_link(path, format("%s%s", up, target + strlen("m/")));
}

void machine_base(void)
{
    const char *record = "model name\t: Test CPU\nflags\t\t: fpu lm avx2 fma f16c\n";

    put("m/proc/cpuinfo", format("processor\t: 0\n%s\nprocessor\t: 1\n%s\n", record, record));
    put("m/proc/meminfo", "MemTotal:  16000000 kB\nMemAvailable:  12000000 kB\n");
    put("m/proc/sys/kernel/arch", "x86_64\n");
    put("m/proc/sys/kernel/osrelease", "6.12.0\n");
    put("m/sys/devices/system/cpu/online", "0-1\n");
    put_folder("m/dev");
}

const char *machine_pci(const char *bus_id, const char *ids, const char *class, const char *driver)
{
    const char *folder = format("m/sys/devices/pci0000:00/%s", bus_id);

    put_in(folder, "vendor", format("0x%.4s", ids));
    put_in(folder, "device", format("0x%s", ids + strlen("10de:")));
    put_in(folder, "class", format("0x%s", class));
    put_in(folder, "uevent", format("PCI_SLOT_NAME=%s", bus_id));
    link_to(format("%s/subsystem", folder), "m/sys/bus/pci");
    if (driver) {
        put_folder(format("m/sys/bus/pci/drivers/%s", driver));
        link_to(format("%s/driver", folder), format("m/sys/bus/pci/drivers/%s", driver));
    }
    link_to(format("m/sys/bus/pci/devices/%s", bus_id), folder);
    return folder;
}

void machine_unplug(const char *bus_id)
{
    must("rm m/sys/bus/pci/devices/%s && rm -rf m/sys/devices/pci0000:00/%s "
         "m/proc/driver/nvidia/gpus/%s"
         " && { [ ! -d m/sys/class ] || find m/sys/class -xtype l -delete; }",
         bus_id, bus_id, bus_id);
}

const char *machine_class_device(const char *parent, const char *class, const char *name,
                                 const char *node)
{
    const char *folder = format("%s/%s/%s", parent, class, name);

    put_in(folder, "uevent", node ? format("DEVNAME=%s", node) : "");
    link_to(format("%s/device", folder), parent);
    link_to(format("%s/subsystem", folder), format("m/sys/class/%s", class));
    link_to(format("m/sys/class/%s/%s", class, name), folder);
    if (node)
        put(format("m/dev/%s", node), "");
    return folder;
}

const char *machine_amd_card(const char *bus_id)
{
    const char *folder = machine_pci(bus_id, "1002:744c", "030000", "amdgpu");

    put_in(folder, "mem_info_vram_total", "25753026560");
    put_in(folder, "product_name", "Radeon RX 7900 XTX");
    put("m/sys/class/kfd/kfd/topology/nodes/1/properties",
        "simd_count 192\nsimd_per_cu 2\ngfx_target_version 110000\ndrm_render_minor 128\n");
    put("m/dev/kfd", "");
    machine_class_device(folder, "drm", "renderD128", "dri/renderD128");
    return folder;
}

const char *machine_nvidia_card(const char *bus_id, int minor)
{
    const char *folder = machine_pci(bus_id, "10de:2684", "030000", "nvidia");

    put("m/sys/module/nvidia/version", "550.90.07\n");
    put(format("m/proc/driver/nvidia/gpus/%s/information", bus_id),
        format("Model: \t\t NVIDIA GeForce RTX 4090\nDevice Minor: \t %d\n", minor));
    put(format("m/dev/nvidia%d", minor), "");
    put("m/dev/nvidiactl", "");
    put("m/dev/nvidia-uvm", "");
    return folder;
}

const char *machine_zone(int number, int millidegrees)
{
    const char *folder = format("m/sys/devices/virtual/thermal/thermal_zone%d", number);

    put_in(folder, "type", "acpitz");
    put_in(folder, "temp", format("%d", millidegrees));
    put_in(folder, "trip_point_0_type", "critical");
    put_in(folder, "trip_point_0_temp", "105000");
    put_in(folder, "trip_point_1_type", "passive");
    put_in(folder, "trip_point_1_temp", "80000");
    put_in(folder, "uevent", "");
    link_to(format("%s/subsystem", folder), "m/sys/class/thermal");
    link_to(format("m/sys/class/thermal/thermal_zone%d", number), folder);
    return folder;
}

const char *machine_rdma_card(const char *bus_id, const char *name)
{
    const char *parent = machine_pci(bus_id, "15b3:1021", "020700", "mlx5_core");
    const char *folder = machine_class_device(parent, "infiniband", name, NULL);
    const char *port = format("%s/ports/1", folder);

    put_in(folder, "node_type", "1: CA");
    put_in(folder, "fw_ver", "28.41.1000");
    put_in(port, "link_layer", "InfiniBand");
    put_in(port, "state", "4: ACTIVE");
    put_in(port, "rate", "400 Gb/sec (4X NDR)");
    put_in(port, "counters/link_downed", "0");
    put_in(port, "counters/symbol_error", "0");
    return port;
}
