/* One reading of one device: what a driver offers for it, and what it works with. */
#pragma once

#include "model/metrics.h"
#include "util/root.h"

/* Numbers that only grow. Their change between two readings gives the load and the power. */
enum counter { COUNTER_BUSY_USEC, COUNTER_IDLE_USEC, COUNTER_MICROJOULES, COUNTER_COUNT };

struct counters {
    uint64_t usec;                 /* when the last of them was read */
    int64_t values[COUNTER_COUNT]; /* -1 where there is none */
};

struct gauge {
    struct root *root;
    json_object *device;
    char folder[TEXT_SIZE];      /* in sysfs; "" if it has none */
    char hwmon[TEXT_SIZE];       /* kept by gauge_find_hwmon() */
    char link_folder[TEXT_SIZE]; /* kept by gauge_link() */

    struct sample sample;
    struct counters counters;
};

struct tool;

/* Each member is optional. A driver without any of this gets plain_gauges. */
struct gauges {
    /* For an awake device. It runs in a process of its own, and may hang. */
    void (*sample)(struct gauge *gauge);
    /* The same, for the files that do not put off its sleep. */
    void (*sample_quietly)(struct gauge *gauge);
    /* Adds to `processes` (see users.h) those that its DRM clients do not tell of. */
    void (*add_processes)(struct gauge *gauge, json_object *processes);

    /* Whose session is asked, where the driver has no tool for scans. */
    const struct tool *tool;
    /* Words a question for the session of the driver's tool. False if there is none to ask. */
    bool (*ask_helper)(json_object *device, bool with_processes, char ret_line[TEXT_SIZE]);
    /* Amends gauge->sample, which has the answer's metrics by now. */
    void (*take_answer)(struct gauge *gauge, json_object *answer);
    bool helper_lists_processes;
    bool totals_from_clients; /* load and memory that it lacks are the sums of its processes' */

    const char *waking_clients; /* words: kernel drivers whose fdinfo puts off the device's sleep */
    uint64_t idle_usec;         /* before it sleeps, where sysfs does not say */
};

#define GAUGE_FILE(gauge, name) TEXT("%s/%s", (gauge)->folder, name)

/* Sets a metric from a file that counts in 1/`per_unit` of its unit. False if it stays unknown. */
bool gauge_read(struct gauge *gauge, const char *path, int64_t per_unit, enum metric metric);

/* Sets a counter from a file, times `factor`. */
bool gauge_count(struct gauge *gauge, const char *path, int64_t factor, enum counter counter);

/* The first entry of the device's folder `parent` that is `prefix` and a number. */
bool gauge_find(const struct gauge *gauge, const char *parent, const char *prefix,
                char ret_folder[TEXT_SIZE]);

/* Its monitoring chip's folder, or NULL. */
const char *gauge_find_hwmon(struct gauge *gauge);

/* Temperature, power, energy and fans, by the kernel's common names. */
void gauge_hwmon(struct gauge *gauge, const char *folder);

void gauge_devfreq(struct gauge *gauge);

/* The link to the slot, which is above those of the bridges on the card for which `is_own` holds.
 */
void gauge_link(struct gauge *gauge,
                bool (*is_own)(struct root *root, const char *bridge, int steps_up));

/* A line of /proc/meminfo in bytes, or -1. */
int64_t gauge_meminfo(const struct gauge *gauge, const char *key);

/* hwmon, devfreq and the link; and for memory that is the machine's, what is available of that. */
void gauge_plain(struct gauge *gauge);
extern const struct gauges plain_gauges;

/* Works out load and power from the counters' change since `before`. */
void gauge_take_rates(struct gauge *gauge, const struct counters *before);

/* Drops the values that are possible by themselves, and not beside the others. */
void gauge_drop_absurd(struct gauge *gauge);
