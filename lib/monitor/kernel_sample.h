/* The handler that samples one device's files and DRM clients. */
#pragma once

#include "monitor/call.h"

int handle_kernel_sample(struct handlers *handlers, struct worker_call *call);
void handlers_clear(struct handlers *handlers);
