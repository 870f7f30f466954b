/* The request for the sensors that belong to no accelerator. */
#pragma once

#include "monitor/state.h"

/* Sends it if monitor->sensors.wanted. */
void host_polling_dispatch(struct monitor *monitor);
