/* Reads temperature sensors into a list. */
#pragma once

#include "device/sensors.h"
#include "util/root.h"
#include "util/steps.h"

struct sensor_reader {
    struct root *root;
    const struct strv *ignored; /* IgnoreSensors */
    struct steps *steps;        /* only for the host's sensors */
    struct sensors list;
    char source[96];
};

/* A new sensor of the current source. NULL if it is ignored, and so must not be read. */
struct sensor *sensor_reader_add(struct sensor_reader *reader, const char *id, const char *label);

/* False if the source is to be left out. It is then listed as one unanswered sensor. */
bool sensor_reader_begin(struct sensor_reader *reader, const char *source);
