/*
 * What one line of the kernel's log says, and the means to take such lines apart.
 *
 * Lines quote the names of processes, which anyone can choose. So a parser matches from the start
 * of the line, and never copies the line's own words into `detail`.
 */
#pragma once

#include "model/findings.h"

struct log_message {
    enum finding finding; /* may be FINDING_NONE if it has recovered or arrived */
    bool recovered;       /* the device was reset or started afresh, so what came before is over */
    bool arrived;         /* the PCI core has just found the device */
    bool of_machine;      /* it is about a part that is no accelerator */
    char bus_id[32];      /* "" if the line names no device */
    char detail[64];
    int64_t total; /* above 0 if the line repeats a sum, and is news only when that has grown */
};

/* A PCI address as the kernel spells it, perhaps without its function. What follows it, or NULL. */
const char *log_skip_address(const char *text, char ret_bus_id[32]);

/* What follows "DRIVER ADDRESS: ", or NULL. `drivers` are words, and NULL stands for any. */
const char *log_skip_device(const char *line, const char *drivers, char ret_bus_id[32]);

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
};

bool log_match(const char *message, const struct log_phrase *phrases, struct log_message *parsed);

/* The line with which the graphics core announces that one of `drivers` has started a device. */
bool log_match_start(const char *line, const char *drivers, struct log_message *parsed);
