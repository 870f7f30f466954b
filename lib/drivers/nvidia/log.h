/* What NVIDIA's drivers log: Xids, SXids, and GPUs that are lost or do not start. */
#pragma once

#include "log/line.h"

bool nvidia_parse_log(const char *line, struct log_message *parsed);

/* What a GPU's recovery action asks for, as Xid 154 and NVML both number it. */
enum finding nvidia_recovery_finding(int64_t action);
