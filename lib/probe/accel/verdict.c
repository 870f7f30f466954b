#include "probe/accel/verdict.h"

#include "device/diagnose.h"

void diagnose_driver(struct scan *scan, struct device *device)
{
    bool reserved = streq(device->module, "pci-stub") || streq(device->module, "pciback") ||
                    streq(device->module, "vfio-pci") || endswith(device->module, "_vfio_pci");

    if (reserved && !(device->driver->works_through_vfio && streq(device->module, "vfio-pci")))
        device_set_reason(
            device, REASON_PASSTHROUGH,
            "It is bound to %s, and so reserved for a virtual machine. To use it here, "
            "stop that guest and run: sudo driverctl unset-override %s",
            device->module, device->bus_id);
    else if (!device->bound && !device->reason)
        diagnose_unbound(scan, device);
    else if (device->module[0])
        ROOT_READ_LINE(scan->root, TEXT("/sys/module/%s/version", device->module),
                       device->driver_version);
    device->ready = !device->reason;
}

void diagnose_nodes(struct scan *scan, struct device *device)
{
    if (!device->missing[0])
        return;
    if (scan->wsl)
        device_set_reason(device, REASON_NODE_MISSING,
                          "%s is missing. Update the GPU's driver in Windows, then run: wsl.exe "
                          "--update. In a container, pass the node in with --device.",
                          device->missing);
    else
        device_set_reason(
            device, REASON_NODE_MISSING,
            "The driver is bound, but %s is not there or not yet set up. Run: sudo udevadm "
            "trigger --settle. In a container, pass the node in with --device.",
            device->missing);
}
