/*
 * An Intel card's memory and its use, which no sysfs file gives. The layouts are those of the
 * kernel's i915_drm.h and xe_drm.h, which the oldest supported systems do not have.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "worker/backends.h"

enum { DRIVER_COMMANDS = 0x40, ON_THE_CARD = 1, MOST_REGIONS = 16 };

/* The two drivers agree on this much. */
struct region {
    uint16_t memory_class;
    uint16_t instance;
    uint32_t unused;
    uint64_t size;
    uint64_t share; /* i915: what is free. xe: what is used */
    uint64_t more[8];
};

struct memory {
    uint64_t size, share;
};

static struct memory card_memory(const struct region *regions, uint32_t count)
{
    struct memory total = { 0 };

    for (uint32_t i = 0; i < count && i < MOST_REGIONS; i++) {
        if (regions[i].memory_class == ON_THE_CARD) {
            total.size += regions[i].size;
            total.share += regions[i].share;
        }
    }
    return total;
}

static struct memory ask_i915(int fd)
{
    enum { QUERY = 0x39, MEMORY_REGIONS = 4 };
    struct {
        uint32_t count;
        uint32_t reserved[3];
        struct region regions[MOST_REGIONS];
    } reply = { 0 };
    struct {
        uint64_t id;
        int32_t length;
        uint32_t flags;
        uint64_t data;
    } item = { MEMORY_REGIONS, sizeof reply, 0, (uintptr_t)&reply };
    struct {
        uint32_t count;
        uint32_t flags;
        uint64_t items;
    } query = { 1, 0, (uintptr_t)&item };

    if (ioctl(fd, _IOWR('d', DRIVER_COMMANDS + QUERY, query), &query) < 0 || item.length <= 0)
        return (struct memory){ 0 };
    return card_memory(reply.regions, reply.count);
}

static struct memory ask_xe(int fd)
{
    enum { QUERY = 0x00, MEMORY_REGIONS = 1 };
    struct {
        uint32_t count;
        uint32_t padding;
        struct region regions[MOST_REGIONS];
    } reply = { 0 };
    struct {
        uint64_t extensions;
        uint32_t id;
        uint32_t size;
        uint64_t data;
        uint64_t reserved[2];
    } query = { .id = MEMORY_REGIONS };
    const unsigned long request = _IOWR('d', DRIVER_COMMANDS + QUERY, query);

    /* xe wants exactly the size that it names in a first call. */
    if (ioctl(fd, request, &query) < 0 || query.size > sizeof reply)
        return (struct memory){ 0 };
    query.data = (uintptr_t)&reply;
    if (ioctl(fd, request, &query) < 0)
        return (struct memory){ 0 };
    return card_memory(reply.regions, reply.count);
}

/* Gives the size, and in `share` what is used. */
static struct memory ask(const char *module, const char *node)
{
    int fd = open(node, O_RDWR | O_CLOEXEC | O_NOCTTY);
    bool is_xe = strcmp(module, "xe") == 0;

    if (fd < 0)
        return (struct memory){ 0 };

    struct memory memory = is_xe ? ask_xe(fd) : ask_i915(fd);
    close(fd);
    if (!is_xe)
        memory.share = memory.size - memory.share;
    return memory;
}

void query_drm(struct query *query)
{
    query_step(query, "");

    struct memory memory = ask(query->device->module, query->node);
    query_set(query, METRIC_MEM_SIZE, memory.size);

    /* The driver's own use is never nothing: that is the answer to one without CAP_PERFMON. */
    if (memory.share > 0 && memory.share <= memory.size) {
        query_set(query, METRIC_MEM_USED, memory.share);
        query_set(query, METRIC_MEM_FREE, memory.size - memory.share);
    }
}
