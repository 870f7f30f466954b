/* The one method on the bus that changes anything. */
#pragma once

#include <systemd/sd-bus.h>

#include "daemon/health/health.h"

int acknowledge_answer(struct health_updater *updater, sd_bus_message *call, sd_bus_error *error);
