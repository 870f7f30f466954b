/*
 * What the monitor and hwprobe-worker say to each other: one JSON object on each line. It is
 * private, since the two are installed together.
 *
 * A request has "seq" and "type", and may have "ignore_sensors", "skip" (the steps that hung
 * before) and "timeout_usec" (for a vendor's tool):
 *
 *   scan      "previous" (a profile), "known" (devices by id), "answers", "ignore_devices",
 *             "remembered_nics", and "host" if the CPUs need not be read
 *             -> "profile", "devices", "answers", "tried_names" and what struct host_health has
 *   sensors   "bus_ids", "cpus" -> "sensors"
 *   kernel    "device", "groups", "quiet", "round", a NIC's last "ports"
 *             -> "values", "sensors", "ports", "lost", "has_counters", and
 *             "again" if those have no rates yet
 *   vendor    "device", "groups", "round" -> "values"
 *
 * The reply has the same "seq", and those keys or else "error" (a negative errno) and "message".
 * Before it, any number of lines with "seq" and "step" tell what is being read.
 */
#pragma once

#include "util/base.h"

#define WORKER_PROGRAM "hwprobe-worker"

/* A worker that is asked nothing for this long exits. */
#define WORKER_LINGER_USEC (4 * USEC_PER_SEC)

/* The steps of a vendor request before it reads. Either may take seconds on a sound machine. */
#define STEP_LIBRARY "library"
#define STEP_DEVICE "device"

/* Counters are read twice for a rate, this far apart: long enough to be true, and still of now. */
#define RATE_SPAN_USEC (200 * USEC_PER_MSEC)
