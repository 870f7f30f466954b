/* Answers from the daemon. These fail if there is none, with a message in the context. */
#pragma once

#include "client/bus.h"
#include "client/context.h"

int remote_get_profile(hwprobe *context, json_object **ret_profile);
/* What a method returns, or a property holds. */
int remote_get(hwprobe *context, struct bus_call call, json_object **ret_value);
