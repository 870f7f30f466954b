/* An AMD GPU as ROCm's kernel driver sees it. Nothing read here wakes one. */
#pragma once

#include "device/device.h"

/* A partitioned card has a node for each partition, and this is their sum. */
struct kfd_gpu {
    int64_t partitions; /* 0 if KFD has skipped the card */
    int64_t compute_units;
    int64_t gfx;    /* major * 10000 + minor * 100 + step */
    int64_t memory; /* of the largest partition */
    int64_t index;  /* of its first partition, as ROCm counts */
    json_object *node;
    bool hidden; /* some node could not be read, and may be this card's */
};

struct kfd_gpu kfd_find(struct scan *scan, const struct device *device);

/* Gives the device its index, its UUID, and the cards that it has xGMI links to. */
void kfd_identify(struct scan *scan, struct device *device, const struct kfd_gpu *kfd);
