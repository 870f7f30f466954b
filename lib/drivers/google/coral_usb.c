/* The Coral USB stick, which programs drive through libusb. */
#include <inttypes.h>

#include "device/drivers.h"
#include "device/nodes.h"

#define USB_FOLDER "/sys/bus/usb/devices"

/* It changes its ids once its firmware is loaded. */
static const struct {
    const char *vendor;
    const char *product;
} sticks[] = { { "1a6e", "089a" }, { "18d1", "9302" } };

static bool is_coral(struct root *root, const char *path)
{
    char vendor[8];

    if (ROOT_READ_LINE(root, TEXT("%s/idVendor", path), vendor) == 0)
        FOREACH (stick, sticks)
            if (streq(vendor, stick->vendor))
                return root_line_is(root, TEXT("%s/idProduct", path), stick->product);
    return false;
}

static void find_sticks(struct scan *scan)
{
    cleanup(strv_clear) struct strv names = root_list(scan->root, USB_FOLDER, "");

    STRV_FOREACH (name, &names) {
        const char *path = TEXT(USB_FOLDER "/%s", name);

        /* Names with a colon are interfaces. */
        if (strchr(name, ':') || !is_coral(scan->root, path))
            continue;

        struct device *device =
            scan_add(scan, &driver_coral_usb, "usb", TEXT("usb-%s", name), path);
        if (device)
            device->bound = device->removable = true;
    }
}

static void probe(struct scan *scan, struct device *device)
{
    int64_t bus = 0, number = 0;

    root_read_int(scan->root, DEVICE_FILE(device, "busnum"), &bus);
    root_read_int(scan->root, DEVICE_FILE(device, "devnum"), &number);
    if (nodes_need(scan, device, TEXT("/dev/bus/usb/%03" PRId64 "/%03" PRId64, bus, number)))
        TEXT_COPY(device->apis, device->driver->api);
}

const struct driver driver_coral_usb = {
    .vendor = "google",
    .kind = "ai_card",
    .name = "Google Coral USB Accelerator",
    .modules = "",
    .api = "edgetpu",
    .probe = probe,
    .subsystems = "usb",
    .enumerate = find_sticks,
};
