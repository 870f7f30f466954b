/*
 * A driver says only once that it has given a GPU up, and no scan can find that out. So those
 * uevents also come through a socket of their own, which a storm of others cannot overflow.
 */
#include <linux/filter.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "daemon/log.h"
#include "daemon/watch/watch.h"
#include "monitor/answers.h"
#include "util/pci_address.h"

/* The property follows the device's path, twice. This allows for a GPU behind a dock. */
enum { FIRST_OFFSET = 48, LAST_OFFSET = 448, STEPS_PER_WORD = 6 };

/* WEDGED= names what might bring the device back. With "none", the driver's own reset has. */
void watch_wedges_take(struct watchers *watchers, struct udev_device *device)
{
    const char *recovery = udev_device_get_property_value(device, "WEDGED");

    /* A udev rule that rebinds does so before we hear of the wedge, and we of the unbind after. */
    if (streq(udev_device_get_action(device), "unbind"))
        answers_note_unbind(watchers->pipeline->machine->monitor, udev_device_get_sysname(device));
    if (!recovery || streq(recovery, "none"))
        return;

    char bus_id[32] = "";

    /* The last function on the way to the card is the GPU. */
    for (char *rest = TEXT("%s", udev_device_get_devpath(device)), *part;
         (part = strsep(&rest, "/"));)
        bus_id_parse(part, bus_id);
    if (*bus_id && answers_note_wedged(watchers->pipeline->machine->monitor, bus_id, recovery) < 0)
        log_line(LOG_ERR, "Cannot note that a GPU is wedged: out of memory");
}

static int on_events(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    struct watchers *watchers = userdata;
    struct udev_device *device = udev_monitor_receive_device(watchers->wedges);

    if (!device)
        return 0;
    watch_wedges_take(watchers, device);
    if (udev_device_get_property_value(device, "WEDGED"))
        scanner_notice(&watchers->pipeline->scanner, SCAN_ALL);
    udev_device_unref(device);
    return 0;
}

static uint32_t word_of(const char *text)
{
    return (uint32_t)text[0] << 24 | (uint32_t)text[1] << 16 | (uint32_t)text[2] << 8 |
           (uint32_t)text[3];
}

/*
 * Lets through what starts with "unbind" or holds "WEDGED=". A filter has no loops, but however the
 * word lies, one aligned load falls inside it. A load past the end drops the message.
 */
static void filter(int fd)
{
    const struct sock_filter accept = BPF_STMT(BPF_RET | BPF_K, UINT32_MAX);
    struct sock_filter steps[4 + (LAST_OFFSET - FIRST_OFFSET) / 4 * STEPS_PER_WORD] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, word_of("unbi"), 0, 1),
        accept,
    };
    struct sock_filter *step = steps + 3;

    for (uint32_t offset = FIRST_OFFSET; offset < LAST_OFFSET; offset += 4) {
        *step++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
        for (uint8_t shift = 0; shift < 4; shift++)
            *step++ = (struct sock_filter)BPF_JUMP(
                BPF_JMP | BPF_JEQ | BPF_K, word_of(&"WEDGED="[shift]), 3 - shift, shift == 3);
        *step++ = accept;
    }
    *step = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0);
    /* Without it the socket is only as good as the other one. */
    setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &(struct sock_fprog){ ELEMENTS(steps), steps },
               sizeof(struct sock_fprog));
}

void watch_wedges(struct watchers *watchers)
{
    watchers->wedges = udev_monitor_new_from_netlink(NULL, "kernel");

    /* If uevents cannot be had at all, watch_udev() has said so. */
    if (!watchers->wedges || udev_monitor_enable_receiving(watchers->wedges) < 0)
        return;
    filter(udev_monitor_get_fd(watchers->wedges));
    sd_event_add_io(watchers->pipeline->machine->event, &watchers->wedges_source,
                    udev_monitor_get_fd(watchers->wedges), EPOLLIN, on_events, watchers);
}

void watch_wedges_clear(struct watchers *watchers)
{
    sd_event_source_disable_unref(watchers->wedges_source);
    udev_monitor_unref(watchers->wedges);
}
