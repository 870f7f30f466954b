/* The methods on the bus that change anything, which are for root. */
#pragma once

#include <systemd/sd-bus.h>

#include "daemon/pipeline/pipeline.h"

/* Acknowledge and AcknowledgeAs. */
int admin_answer_acknowledge(struct pipeline *pipeline, sd_bus_message *call, sd_bus_error *error);
int admin_answer_inhibit(struct pipeline *pipeline, sd_bus_message *call, sd_bus_error *error);
