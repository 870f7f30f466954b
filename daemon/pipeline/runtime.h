/* The files in /run/hwprobe. Each is whole at every moment, and they outlive the daemon. */
#pragma once

#include "device/sensors.h"
#include "model/doc.h"

/* Writes profile.json and env, and makes the folders of devices and tags match. With `complain`,
 * logs what failed. */
int runtime_write(const char *folder, json_object *profile, bool complain);

/* False if somebody has deleted one of those. */
bool runtime_is_whole(const char *folder, json_object *profile);

/* Writes answers.json if it differs from *written, and takes `answers` over as that. */
void runtime_keep_answers(const char *folder, json_object *answers, json_object **written);

/* Reads what an earlier daemon left under that name. NULL if there is nothing. */
json_object *runtime_read(const char *folder, const char *name);
