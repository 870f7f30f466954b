/* The values of a device's metrics, each of which is known or not. */
#pragma once

#include "model/doc.h"
#include "model/metrics.h"

/* It owns its texts and lists. A zeroed one knows nothing. */
struct sample {
    bool known[METRIC_COUNT];
    union {
        int64_t number;
        json_object *object;
    } values[METRIC_COUNT];
};

void sample_clear(struct sample *sample);
void sample_forget(struct sample *sample, enum metric metric);

/* Forgets the metrics of these groups. Facts go only if GROUP_FACTS is among them. */
void sample_forget_groups(struct sample *sample, unsigned groups);

/* A value outside the metric's range is a sentinel or a lie, and stays unknown. So does "". */
void sample_set(struct sample *sample, enum metric metric, int64_t value);
void sample_set_text(struct sample *sample, enum metric metric, const char *text);

/* It takes the list over. NULL stays unknown. */
void sample_set_list(struct sample *sample, enum metric metric, json_object *list);

/* These give 0, "" or NULL for what is unknown. */
static inline int64_t sample_get(const struct sample *sample, enum metric metric)
{
    return sample->values[metric].number;
}

const char *sample_text(const struct sample *sample, enum metric metric);
json_object *sample_list(const struct sample *sample, enum metric metric);

/* Copies what `from` knows of these groups. Returns whether that changed a fact. */
bool sample_merge(struct sample *sample, const struct sample *from, unsigned groups);

/* Between a sample and the keys of a record. */
void sample_from_record(struct sample *sample, json_object *record);
int sample_to_record(const struct sample *sample, unsigned groups, json_object *record);
int sample_write(const struct sample *sample, enum metric metric, json_object *record);
