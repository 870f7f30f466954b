/* Turns the samples and events of recorder.h into counters, slices, instants and a summary. */
#pragma once

#include "cli/record/command.h"
#include "cli/record/trace_writer.h"

struct timeline {
    struct trace *trace;
    const struct command *command;
    json_object *counters; /* by name: the last value and its unit */
    json_object *periods;  /* by sensor: its row, and the slice that is open on it */
    uint64_t sample_usec;  /* of the last sample */

    bool knows_heat, is_throttled;
    uint64_t throttled_usec;
    int64_t peak_mc;
    char peak_source[128];
};

void timeline_start(struct timeline *timeline, struct trace *trace, const struct command *command);
void timeline_add_sample(struct timeline *timeline, json_object *sample);
void timeline_add_event(struct timeline *timeline, json_object *event);

/* After the command has ended. */
void timeline_finish(struct timeline *timeline);

/* "peak 87 °C on pci-0000:01:00.0; throttled 12 s of 90 s", for PHRASE. */
char *timeline_summary(char *buffer, const struct timeline *timeline);
