/* One sample of one device's files, as a driver's `sample` hook gets it. */
#pragma once

#include "device/device.h"

/* Numbers that only grow. Their change between two samples gives the load and the power. */
enum counter { COUNTER_BUSY_USEC, COUNTER_IDLE_USEC, COUNTER_MICROJOULES, COUNTER_COUNT };

struct counters {
    uint64_t usec;                 /* when the last of them was read */
    int64_t values[COUNTER_COUNT]; /* -1 where there is none */
};

struct sampler {
    struct root *root;
    const struct device *device;
    unsigned groups;
    bool quiet;            /* only the files that do not put off its suspend may be read */
    char hwmon[TEXT_SIZE]; /* its monitoring chip's folder, if that may be read; else "" */

    struct sample sample; /* with its chip's heat and power, and its DRM clients, by now */
    struct sensors sensors;
    struct counters counters;
};

#define SAMPLER_FILE(sampler, name) DEVICE_FILE((sampler)->device, name)

/* Whether one of these groups is asked for, and files that wake the device may be read. */
static inline bool sampler_wants(const struct sampler *sampler, unsigned groups)
{
    return sampler->groups & groups &&
           (!sampler->quiet || sampler->device->driver->quiet_files == QUIET_ALL);
}

/* Sets a metric, if its group is asked for, from a file that counts in 1/`per_unit` of its unit. */
bool sampler_read(struct sampler *sampler, const char *path, int64_t per_unit, enum metric metric);

/* Sets a counter from a file, times `factor`. */
bool sampler_count(struct sampler *sampler, const char *path, int64_t factor, enum counter counter);

/* For memory that is the machine's: what is available of that. */
void sampler_read_shared_memory(struct sampler *sampler);
void sampler_read_devfreq(struct sampler *sampler);

/* Finds its monitoring chip, and reads temperatures, power, energy and fans by the usual names. */
void sampler_read_hwmon(struct sampler *sampler, const struct strv *ignored_sensors);

/* Works out load and power from the counters' change since `before`. */
void sampler_take_rates(struct sampler *sampler, const struct counters *before);

/* Drops the values that are possible by themselves, and not beside the others or for this device.
 */
void sample_drop_absurd(struct sample *sample, const struct device *device);
