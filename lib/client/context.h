/* The inside of `hwprobe`, for the library's own files. */
#pragma once

#include "client/libsystemd.h"
#include "client/record.h"
#include "monitor/monitor.h"

struct hwprobe {
    /* What the caller has asked for. The strings are owned, and may be NULL. */
    char *root_folder;
    char *profile_file;
    char *config_file;
    char *python;
    char *needs;
    bool local;
    bool only_daemon;
    bool never_start_daemon;
    bool never_wake;
    uint64_t timeout_usec;

    /* The call that is running, or the last. */
    uint64_t deadline;
    struct error error;
    const char *source;

    struct strv warnings;
    size_t warnings_given;

    sd_bus *bus;
    uint64_t silent_until; /* the daemon did not answer, and is not waited for again before this */

    /* What probing by ourselves keeps from one time to the next. NULL until they are needed. */
    struct config *config;
    struct monitor *monitor;
};

/* A public question begins and ends with these: each failure has a message, and no success has. */
void context_begin(hwprobe *context);
int context_end(hwprobe *context, int r);
/* Ends one whose answer is a list under `key`. It takes the list over. */
int context_end_with_list(hwprobe *context, const char *key, json_object *list,
                          hwprobe_record **ret_record);

/* For hwprobe_next_warning(). Repeats are dropped. */
void context_warn(hwprobe *context, const char *format, ...) printf_like(2, 3);

bool context_uses_daemon(const hwprobe *context);

/* When to give up on a call to the daemon that starts now, leaving time to probe instead. */
uint64_t context_daemon_deadline(const hwprobe *context);
void context_note_silence(hwprobe *context);
bool context_daemon_is_silent(const hwprobe *context);

int context_for_caller(hwprobe *context, json_object *profile, json_object **ret_profile);
