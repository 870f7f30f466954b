/* Turns the samples and events of recorder.h into counters, slices and instants. */
#pragma once

#include "cli/record/trace_writer.h"

struct timeline {
    struct trace *trace;
    json_object *counters; /* by name: the last value and its unit */
    json_object *periods;  /* by sensor: its row, and the slice that is open on it */
    uint64_t sample_usec;  /* of the last sample */
};

void timeline_start(struct timeline *timeline, struct trace *trace);
void timeline_add_sample(struct timeline *timeline, json_object *sample);
void timeline_add_event(struct timeline *timeline, json_object *event);

/* After the command has ended. */
void timeline_finish(struct timeline *timeline, uint64_t end_usec);
