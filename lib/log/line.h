/*
 * What one line of the kernel's log says, and the means to take such lines apart.
 *
 * Lines quote the names of processes, which anyone can choose. So a parser matches from the start
 * of the line, and copies the line's own words into `detail` only for an error that names no
 * process.
 */
#pragma once

#include "model/findings.h"

/* What a line tells beside any finding. */
enum log_event {
    LOG_EVENT_NONE,
    LOG_EVENT_ERROR,        /* `detail` has it, and is passed on if the driver's probe then fails */
    LOG_EVENT_STARTED,      /* the driver's probe has ended well */
    LOG_EVENT_BEFORE_START, /* that line will follow this one, and is no recovery */
    LOG_EVENT_RESUMED,
    LOG_EVENT_SUSPEND_ENTRY, /* these two are of the whole machine */
    LOG_EVENT_SUSPEND_EXIT,
    LOG_EVENT_LINK_DOWN,   /* the last fatal PCIe error was only a surprise link-down */
    LOG_EVENT_IF_REPEATED, /* the finding counts only if such lines keep coming */
};

struct log_message {
    enum finding finding; /* may be FINDING_NONE if it has recovered or arrived */
    bool recovered;       /* the device was reset or started afresh, so what came before is over */
    bool arrived;         /* the PCI core has just found the device */
    bool of_machine;      /* it is about a part that is no accelerator */
    enum log_event event;
    char bus_id[32]; /* or a platform device's name; "" if the line names no device */
    char module[32]; /* whose line it is, where the parser serves several */
    char detail[128];
    int64_t xid;   /* the number of the error, if the line is an Xid */
    int64_t total; /* above 0 if the line repeats a sum, and is news only when that has grown */
};

/* A PCI address as the kernel spells it, perhaps without its function. What follows it, or NULL. */
const char *log_skip_address(const char *text, char ret_bus_id[32]);

/* What follows "DRIVER ADDRESS: ", or NULL. `drivers` are words, and NULL stands for any. */
const char *log_skip_device(const char *line, const char *drivers, char ret_bus_id[32]);

/* The same where the device may also be a platform device. It fills in `bus_id` and `module`. */
const char *log_skip_any_device(const char *line, const char *drivers, struct log_message *parsed);

/* What follows the labels that graphics drivers put first: "[drm] ", "*ERROR* ", "GT0: "... */
const char *log_skip_labels(const char *text, const char *own_label);

/* A number of at most 18 digits. What follows it, or NULL. Passes NULL on. */
const char *log_skip_number(const char *text, int64_t *ret_number);

/* What follows the prefix, or NULL. Passes NULL on. */
const char *log_skip(const char *text, const char *prefix);

/* A message that needs no more than a pattern. A table of them ends with an empty row. */
struct log_phrase {
    const char *pattern; /* for fnmatch */
    enum finding finding;
    bool recovered;
    const char *detail;
    enum log_event event;
};

bool log_match(const char *message, const struct log_phrase *phrases, struct log_message *parsed);

/* The line with which the graphics core announces that one of `drivers` has started a device. */
bool log_match_start(const char *line, const char *drivers, struct log_message *parsed);
