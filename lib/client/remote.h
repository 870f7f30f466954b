/* Answers from the daemon. These fail if there is none, with a message in the context. */
#pragma once

#include "client/context.h"

int remote_get_profile(hwprobe *context, json_object **ret_profile);
int remote_get_property(hwprobe *context, const char *name, json_object **ret_value);
int remote_get_sensors(hwprobe *context, json_object **ret_list);
int remote_get_readings(hwprobe *context, json_object **ret_list);
int remote_get_events(hwprobe *context, json_object **ret_list);

int remote_get_history(hwprobe *context, json_object **ret_list);
