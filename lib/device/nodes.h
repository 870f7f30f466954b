/* Which node in /dev belongs to which device, and whether it is ready. Nothing here opens one. */
#pragma once

#include "device/scan.h"

void nodes_index(struct scan *scan);
/* Gives the device the class devices below it. */
void nodes_claim(struct scan *scan, struct device *device);
const struct class_device *nodes_owned(const struct scan *scan, const struct device *device,
                                       const char *class);
/* Each of these adds a node to `nodes` and is true, or adds it to `missing` and is false. */
bool nodes_need(struct scan *scan, struct device *device, const char *node);
/* `device` is the folder in sysfs by which udev knows the node. */
bool nodes_need_set_up(struct scan *scan, struct device *device, const char *node,
                       const char *entry);
bool nodes_need_class(struct scan *scan, struct device *device, const char *class);
bool nodes_need_pattern(struct scan *scan, struct device *device, const char *patterns);
bool nodes_match_pattern(struct scan *scan, const struct device *device, const char *patterns);
/* Adds the render node and the API `drm`, if there is such a node. */
bool nodes_offer_drm(struct scan *scan, struct device *device);
