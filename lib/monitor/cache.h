#pragma once

#include "model/doc.h"

/* A user's copy of answers.json, so that not every command wakes a sleeping card or asks Windows.
 */

#define DAEMON_FOLDER "/run/hwprobe"

/* The user's own, else the daemon's, else NULL. */
json_object *cache_load(void);

void cache_save(json_object *answers);
