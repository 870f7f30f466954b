#include "daemon/bus/admin.h"

#include "daemon/log.h"
#include "model/vocabulary.h"
#include "monitor/inhibit.h"

/* Not sd-bus's own check, which would also let in the daemon's account and its helpers. */
static bool is_from_root(sd_bus_message *call)
{
    cleanup(sd_bus_creds_unrefp) sd_bus_creds *sender = NULL;
    uid_t uid;

    return sd_bus_query_sender_creds(call, SD_BUS_CREDS_EUID, &sender) >= 0 &&
           sd_bus_creds_get_euid(sender, &uid) >= 0 && uid == 0;
}

int admin_answer_acknowledge(struct pipeline *pipeline, sd_bus_message *call, sd_bus_error *error)
{
    struct error why;
    const char *id, *user = "root";

    int r = sd_bus_message_read(call, sd_bus_message_get_signature(call, true), &id, &user);
    if (r < 0)
        return r;
    if (!is_from_root(call))
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED,
                                "only root may acknowledge a finding");
    if ((r = health_updater_acknowledge(&pipeline->updater, id, user)) >= 0)
        return sd_bus_reply_method_return(call, "u", (uint32_t)r);

    error_format(&why, "this machine has, and has had, no device \"%.100s\"", id);
    return sd_bus_error_set(error, BUS_INTERFACE ".Error.NoSuchDevice", why.message);
}

int admin_answer_inhibit(struct pipeline *pipeline, sd_bus_message *call, sd_bus_error *error)
{
    const char *folder = pipeline->machine->options.runtime_folder;

    if (!is_from_root(call))
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED, "only root may inhibit");

    cleanup(closep) int fd = inhibit_take(folder);
    if (fd < 0)
        return sd_bus_error_set_errnof(error, -fd, "cannot lock %s/inhibit: %s", folder,
                                       strerror(-fd));
    log_line(LOG_NOTICE, "Leaving the devices alone for a repair.");
    machine_request(pipeline->machine, 0);
    return sd_bus_reply_method_return(call, "h", fd);
}
