/* Finds every accelerator, and says of each whether it can be used. */
#pragma once

#include "probe/context.h"

/* Sets `accelerators`. `facts` must already have host_os and ram_total_bytes. */
int scan_accelerators(struct probe *probe, json_object *facts);
