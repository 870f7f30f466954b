/* Hotplug, from udevd where it runs and from the kernel where it does not. */
#include <libudev.h>
#include <sys/epoll.h>

#include "daemon/log.h"
#include "daemon/watch/watch.h"
#include "device/drivers.h"

enum { BUFFER_BYTES = 8 * MIB, EVENTS_PER_TURN = 256 };

/* A monitor for udevd's events opens without one, and then stays silent. */
static bool udevd_runs(void)
{
    return access("/run/udev/control", F_OK) == 0;
}

static void take_event(struct watchers *watchers, struct udev_device *device)
{
    const char *subsystem = udev_device_get_subsystem(device);

    watch_wedges_take(watchers, device);
    /* Unbinding waits for each descriptor of a card to be closed. */
    if (text_has_word("remove unbind", udev_device_get_action(device) ?: "") &&
        text_has_word("pci drm accel module", subsystem ?: ""))
        monitor_release_devices(watchers->pipeline->machine->monitor);
    if (streq(udev_device_get_action(device), "change") &&
        (streq(subsystem, "thermal") || streq(subsystem, "hwmon")))
        scanner_notice_heat(&watchers->pipeline->scanner);
    else
        scanner_notice(&watchers->pipeline->scanner,
                       streq(subsystem, "power_supply") ? NEED_SUPPLY : SCAN_ALL);
}

static int on_events(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    struct watchers *watchers = userdata;
    bool overflowed = ready & EPOLLERR;

    /* A few at a time, so that a storm does not keep callers waiting. */
    for (int i = 0; i < EVENTS_PER_TURN; i++) {
        errno = 0;
        struct udev_device *device = udev_monitor_receive_device(watchers->udev);
        if (!device) {
            overflowed |= errno == ENOBUFS;
            break;
        }
        take_event(watchers, device);
        udev_device_unref(device);
    }
    if (overflowed) {
        log_line(LOG_NOTICE, "Some uevents were lost; scanning again.");
        scanner_notice(&watchers->pipeline->scanner, SCAN_ALL);
    }

    /* udevd has started since we did, and nodes now count only once it has set them up. */
    if (!watchers->from_udevd && udevd_runs()) {
        watch_udev_clear(watchers);
        watch_udev(watchers);
        scanner_notice(&watchers->pipeline->scanner, SCAN_ALL);
    }
    return 0;
}

static int list_subsystems(struct strv *names)
{
    int r = strv_add_words(
        names, "cpu memory node thermal hwmon power_supply pci platform module misc vfio");

    DRIVER_FOREACH (driver)
        keep_error(&r, strv_add_words(
                           names, TEXT("%s %s", driver->class ?: "", driver->subsystems ?: "")));
    strv_sort_unique(names);
    return r;
}

static int listen_to_udev(struct watchers *watchers)
{
    cleanup(strv_clear) struct strv subsystems = { 0 };

    watchers->from_udevd = udevd_runs();
    watchers->udev = udev_monitor_new_from_netlink(NULL, watchers->from_udevd ? "udev" : "kernel");
    if (!watchers->udev)
        return negative_errno();

    int r = list_subsystems(&subsystems);
    STRV_FOREACH (subsystem, &subsystems)
        r = r < 0
                ? r
                : udev_monitor_filter_add_match_subsystem_devtype(watchers->udev, subsystem, NULL);
    /* Without privileges this may be refused. An overflow only costs a scan. */
    udev_monitor_set_receive_buffer_size(watchers->udev, BUFFER_BYTES);
    if (r < 0 || (r = udev_monitor_enable_receiving(watchers->udev)) < 0)
        return r;
    return sd_event_add_io(watchers->pipeline->machine->event, &watchers->udev_source,
                           udev_monitor_get_fd(watchers->udev), EPOLLIN, on_events, watchers);
}

void watch_udev(struct watchers *watchers)
{
    int r = listen_to_udev(watchers);

    if (r < 0)
        log_line(LOG_WARNING, "Cannot listen to uevents, so hotplug goes unnoticed: %s",
                 strerror(-r));
}

void watch_udev_clear(struct watchers *watchers)
{
    watchers->udev_source = sd_event_source_disable_unref(watchers->udev_source);
    udev_monitor_unref(steal(watchers->udev));
}
