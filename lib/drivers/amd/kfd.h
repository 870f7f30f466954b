/* An AMD GPU as ROCm's kernel driver sees it. Nothing read here wakes one. */
#pragma once

#include "device/sampler.h"
#include "device/scan.h"

/* A partitioned card has a node for each partition, and this is their sum. */
struct kfd_gpu {
    int64_t partitions; /* 0 if KFD has skipped the card */
    int64_t compute_units;
    int64_t gfx;     /* major * 10000 + minor * 100 + step */
    int64_t memory;  /* of the largest partition */
    char render[32]; /* if this process has only later partitions, the node of its first */
    bool hidden;     /* some node could not be read, and may be this card's */
};

/* It also gives the device its index, its UUID, and the cards that it has xGMI links to. */
struct kfd_gpu kfd_probe(struct scan *scan, struct device *device);

/* Gives a partitioned card its `instances`, once it has its `mem_bytes`. */
int kfd_add_partitions(struct scan *scan, struct device *device, const struct kfd_gpu *gpu);

/* Adds ROCm's processes to the sample's, and what they use of each partition. */
void kfd_sample(struct sampler *sampler);
