/* The kernel's thermal events, which come by generic netlink: crossing a trip sends no uevent. */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/epoll.h>

#include "daemon/log.h"
#include "daemon/watch/watch.h"

/* Up to here events are about zones and trips. The rest are cooling devices', and frequent. */
enum { LAST_ZONE_EVENT = 9 };

static int on_message(struct nl_msg *message, void *userdata)
{
    if (genlmsg_valid_hdr(nlmsg_hdr(message), 0) &&
        genlmsg_hdr(nlmsg_hdr(message))->cmd <= LAST_ZONE_EVENT)
        scanner_notice_heat(&((struct watchers *)userdata)->pipeline->scanner);
    return NL_OK;
}

static int on_readable(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
    struct watchers *watchers = userdata;

    int r = nl_recvmsgs_default(watchers->thermal);
    if (r < 0 && r != -NLE_AGAIN)
        scanner_notice_heat(
            &watchers->pipeline
                 ->scanner); /* an overflow: something happened, and we know not what */
    return 0;
}

static bool subscribe(struct watchers *watchers, struct nl_sock *socket)
{
    if (!socket || genl_connect(socket) < 0)
        return false;

    int group = genl_ctrl_resolve_grp(socket, "thermal", "event");
    nl_socket_disable_seq_check(socket);
    return group >= 0 && nl_socket_add_membership(socket, group) >= 0 &&
           nl_socket_set_nonblocking(socket) >= 0 &&
           nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, watchers) >= 0 &&
           sd_event_add_io(watchers->pipeline->machine->event, NULL, nl_socket_get_fd(socket),
                           EPOLLIN, on_readable, watchers) >= 0;
}

void watch_thermal(struct watchers *watchers)
{
    watchers->thermal = nl_socket_alloc();
    if (subscribe(watchers, watchers->thermal))
        return;

    /* Normal before Linux 5.9, and outside the first network namespace. */
    log_line(LOG_INFO, "The kernel offers no thermal events here; sensors are only polled.");
    watch_thermal_clear(watchers);
}

void watch_thermal_clear(struct watchers *watchers)
{
    nl_socket_free(steal(watchers->thermal));
}
