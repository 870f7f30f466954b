#include "daemon/health/acknowledge.h"

#include "model/vocabulary.h"

/* Not sd-bus's own check, which would also let in the daemon's account and its helpers. */
static bool is_from_root(sd_bus_message *call)
{
    cleanup(sd_bus_creds_unrefp) sd_bus_creds *sender = NULL;
    uid_t uid;

    return sd_bus_query_sender_creds(call, SD_BUS_CREDS_EUID, &sender) >= 0 &&
           sd_bus_creds_get_euid(sender, &uid) >= 0 && uid == 0;
}

int acknowledge_answer(struct health_updater *updater, sd_bus_message *call, sd_bus_error *error)
{
    struct error why;
    const char *id;

    int r = sd_bus_message_read(call, "s", &id);
    if (r < 0)
        return r;
    if (!is_from_root(call))
        return sd_bus_error_set(error, SD_BUS_ERROR_ACCESS_DENIED,
                                "only root may acknowledge a finding");
    if ((r = health_updater_acknowledge(updater, id)) >= 0)
        return sd_bus_reply_method_return(call, "u", (uint32_t)r);

    error_format(&why, "this machine has, and has had, no device \"%.100s\"", id);
    return sd_bus_error_set(error, BUS_INTERFACE ".Error.NoSuchDevice", why.message);
}
