/* The variables that make a program compute or render on certain devices. */
#pragma once

#include "model/doc.h"
#include "util/text.h"

/*
 * Adds NAME=value strings for these accelerators of a profile, which may be of several vendors.
 * A device goes by its "runtime_names" (see visible_names.h), or else by its UUID or its index.
 */
int environment_for(json_object *devices, struct strv *variables);
int environment_for_one(json_object *device, struct strv *variables);

/* The setting by which Mesa takes one GPU: udev's name for its place on the bus. */
const char *environment_dri_prime(char text[TEXT_SIZE], json_object *device);
#define ENVIRONMENT_DRI_PRIME(device) environment_dri_prime((char[TEXT_SIZE]){ 0 }, device)

/* For drivers: NAME= and what the runtime calls each of the devices that their hook was given. */
int environment_add_list(struct strv *variables, const char *name, json_object *devices);
