/* The parsers of the drivers' lines. */
#pragma once

#include "log/line.h"

/* Each is log.c in its vendor's folder, and is true of a line that it knows. */
bool nvidia_parse_log(const char *line, struct log_message *parsed);
bool amd_parse_log(const char *line, struct log_message *parsed);
bool intel_parse_log(const char *line, struct log_message *parsed);

/* What a GPU's recovery action asks for, as Xid 154 and NVML both number it. */
enum finding nvidia_recovery_finding(int64_t action);

/* What any accelerator's driver logs: the errors and the end of its probe, and hangs. */
bool drivers_parse_log(const char *line, struct log_message *parsed);

/* Their names, as words. A test holds this to the table of drivers. */
extern const char drivers_that_log[];
