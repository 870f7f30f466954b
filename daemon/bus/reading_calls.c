#include "daemon/bus/reading_calls.h"

#include "model/profile.h"
#include "model/vocabulary.h"
#include "monitor/views.h"

#define FAILED BUS_INTERFACE ".Error.ScanFailed"

/* A caller that has gone escapes the bus's own limit on pending calls. */
enum { MOST_CALLS = 4096 };

static void handle_again(struct reading_call call)
{
    cleanup(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;

    int r = sd_bus_message_rewind(call.message, true);
    if (r >= 0)
        r = call.handler(call.message, call.userdata, &error);
    if (r < 0)
        sd_bus_reply_method_errno(call.message, -r, &error);
}

static void release(struct reading_calls *calls, const char *failure)
{
    for (size_t i = 0; i < calls->count; i++) {
        if (failure)
            sd_bus_reply_method_errorf(calls->items[i].message, FAILED, "Cannot take readings: %s",
                                       failure);
        else
            handle_again(calls->items[i]);
        sd_bus_message_unref(calls->items[i].message);
    }
    free(steal(calls->items));
    calls->count = 0;
}

void reading_calls_serve(struct reading_calls *calls, json_object *readings)
{
    /* However long the read took, it is the one that they asked for. */
    calls->served = readings;
    release(calls, readings ? NULL : strerror(ENOMEM));
    calls->served = NULL;
}

int reading_calls_get(struct reading_calls *calls, struct pipeline *pipeline,
                      struct reading_call call, json_object **ret_readings)
{
    json_object *profile = pipeline->publisher.current.profile;
    json_object *readings = calls->served;

    if (!readings && (profile_is_override(profile) || !doc_length(profile_devices(profile)))) {
        doc_replace(&calls->blank, view_readings(NULL, profile));
        if (!(readings = calls->blank))
            return -ENOMEM;
    }
    if (readings || (readings = pipeline_get_readings(pipeline))) {
        *ret_readings = readings;
        return 0;
    }
    if (calls->count >= MOST_CALLS)
        return -ENOBUFS;

    if (array_grow(&calls->items, calls->count, sizeof call) < 0)
        return -ENOMEM;
    sd_bus_message_ref(call.message);
    calls->items[calls->count++] = call;
    return 1;
}

void reading_calls_clear(struct reading_calls *calls)
{
    release(calls, "hwprobed is stopping");
    doc_replace(&calls->blank, NULL);
}
