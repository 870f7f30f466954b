/* The ports of an RDMA device. Each of their files asks the card's firmware, and may take 60 s. */
#pragma once

#include "device/device.h"
#include "util/root.h"

#define RDMA_FOLDER "/sys/class/infiniband"
#define VPD_SWITCH_MANAGER "SMDL=SW_MNG"

/* No card has more. A switch's further ports stand for virtual functions. */
enum { MOST_PORTS = 4 };

/*
 * A list of `number`, and where known `state` and `rate_mbps`. NULL without memory.
 *
 * `last` is the list that the last call gave, an empty one at first, or NULL if no call will
 * follow. With it an active port also has its counters, `link_downed` and `symbol_error`.
 */
json_object *ports_read(struct root *root, const struct device *nic, json_object *last);
