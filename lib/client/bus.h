/*
 * Calls to the daemon that never block. sd-bus's own blocking calls end at any signal, and wait
 * for a stopped bus whatever their timeout.
 */
#pragma once

#include "client/libsystemd.h"
#include "model/doc.h"

#define BUS_IS_FULL "the bus is at its limit of connections or calls"

struct bus_call {
    const char *method; /* of our interface; or NULL, and... */
    const char *property;
    const char *destination; /* NULL for the well-known name */
    bool autostart;
    const char *id, *user; /* the arguments of AcknowledgeAs */
};

/* `on_reply` is called from sd.bus_process(), unless the slot is released first. */
int bus_send(sd_bus *bus, const struct bus_call *call, sd_bus_message_handler_t on_reply,
             void *userdata, sd_bus_slot **ret_slot);

/* Handles one message, or sleeps until there may be one. -ETIMEDOUT at the deadline. */
int bus_advance(sd_bus *bus, uint64_t deadline);

/* These accept NULL, whether libsystemd is loaded or not, and leave NULL. */
void bus_closep(sd_bus **bus);
void bus_slot_freep(sd_bus_slot **slot);
void bus_message_freep(sd_bus_message **message);

/* The next value, as JSON. A dictionary is an object, a struct a list, and a variant what it holds.
 */
int decode_value(sd_bus_message *message, json_object **ret_value);
