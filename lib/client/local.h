/* Answers without the daemon: by probing, or from a file. Failures leave a message. */
#pragma once

#include "client/context.h"

void local_clear(hwprobe *context);

/* Makes context->monitor ready for this call. */
int local_prepare(hwprobe *context);

/* `needs` is as for hwprobe_need_only(). */
int local_get_profile(hwprobe *context, const char *needs, json_object **ret_profile);

/* Adds to the daemon's profile what only the caller has: a way to Windows, and a configuration. */
int local_amend_daemons(hwprobe *context, const char *needs, json_object **profile);

/* Applies hwprobe_set_python(). */
int local_try_directml(hwprobe *context, json_object **profile);
