/*
 * A scan, from the request to its profile. The worker's scan runs no vendor's library: it goes by
 * what the backends have said. If it finds a device whose backend has not been asked, the monitor
 * asks, and scans the devices again before the profile counts.
 */
#pragma once

#include "monitor/state.h"

/* Takes a scan on by one step. Returns what is to be sampled now that one has ended, or 0. */
unsigned scanning_dispatch(struct monitor *monitor);
