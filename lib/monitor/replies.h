/* Takes the end of a device's request into its source: status, latest sample and sensors. */
#pragma once

#include "monitor/state.h"

/* The `on_end` of such a request, whose userdata is the monitor. */
void replies_take(struct request *request, enum status status, json_object *reply);

/* The same for a snapshot's backend, which answers from its answers.json. */
void replies_replay(struct request *request);

/* For a source that is not asked, because it sleeps or is lost: its heat and load are unknown. */
void replies_take_none(struct monitor *monitor, struct device *device, struct source *source,
                       enum status status);

/* Whether its backend has given all that the profile needs of it. */
bool replies_facts_are_complete(const struct device *device);
