/* Bus calls that need readings. One that finds none fresh is put aside, and handled again later. */
#pragma once

#include <systemd/sd-bus.h>

#include "daemon/pipeline/pipeline.h"

/* A zeroed one is empty. */
struct reading_calls {
    struct reading_call *items;
    size_t count;
    json_object *served; /* while they are being handled again */
    json_object *blank;
};

struct reading_call {
    sd_bus_message *message;
    sd_bus_message_handler_t handler;
    void *userdata;
};

/*
 * 0, and readings that last until the handler returns. Or else what the handler should return at
 * once: 1 if it will be called again with the same message, or a negative errno.
 */
int reading_calls_get(struct reading_calls *calls, struct pipeline *pipeline,
                      struct reading_call call, json_object **ret_readings);

/* Handles those that wait again, with these readings. */
void reading_calls_serve(struct reading_calls *calls, json_object *readings);

/* Fails those that wait. */
void reading_calls_clear(struct reading_calls *calls);
