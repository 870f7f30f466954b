/* hwprobe.conf and its drop-ins. The settings are described in hwprobe.conf(5). */
#pragma once

#include "model/tags_delay.h"

struct config {
    char *profile;                      /* an override, or NULL */
    struct strv ignore_devices;         /* patterns, each also as a profile would spell it */
    struct strv ignore_devices_written; /* the entries, as the user wrote them */
    struct strv ignore_sensors;
    bool vendor_tools;
    uint64_t vendor_timeout_usec;
    uint64_t poll_usec;
    uint64_t fast_poll_usec;
    uint64_t check_usec;
    struct strv tags; /* "NAME=CONDITION", in order */
    struct tag_delays tag_delays;
    bool lacks_expectations;  /* a line that was skipped may have been one */
    struct strv expectations; /* conditions that must all hold */
    struct strv warnings;
    struct strv mistakes; /* what a lenient load skipped, each as "FILE:LINE: ..." */
};

struct config config_defaults(void);
void config_clear(struct config *config);

/*
 * Reads `path`, then PATH.d/NAME.conf in order of name. With NULL it reads the system's files,
 * which need not exist. The error names the file, the line and the key.
 */
int config_load(const char *path, struct error *error, struct config *ret_config);

/*
 * The same, but skips each line and file that is wrong, and lists it in `mistakes`. Fails only
 * without memory, or if `path` is given and does not exist.
 */
int config_load_leniently(const char *path, struct error *error, struct config *ret_config);

/* Applies one file's text, which it cuts up. `path` is for messages and relative names. */
int config_apply(struct config *config, const char *path, char *text, struct error *error);

/* Whether one of the Ignore patterns matches `name`. */
bool config_matches(const struct strv *patterns, const char *name);

/*
 * Adds to `entries` each entry of IgnoreDevices, as written, that matches none of `names`: all the
 * names that the scan tried with config_matches(), of all devices.
 */
int config_unmatched_devices(const struct config *config, const struct strv *names,
                             struct strv *entries);

/*
 * For the library and hwprobectl: the file that was named, strictly; else the system's, leniently,
 * unless a snapshot is read. Each warning and skipped setting goes to `warn`.
 */
int config_load_for_client(const char *path, bool is_snapshot,
                           void (*warn)(void *userdata, const char *message), void *userdata,
                           struct error *error, struct config *ret_config);
