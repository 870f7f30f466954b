/*
 * A Gaudi's load, memory and power, by the INFO ioctl of the kernel's habanalabs_accel.h.
 * Only the control node is opened: the main one admits one process, and resets the card on close.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "worker/backends.h"

enum info { HARDWARE = 0, MEMORY = 2, STATUS = 4, LOAD = 6, POWER = 17 };
enum { OPERATIONAL = 0, PERIOD_MS = 1000, MOST_CARDS = 128, LARGEST_PAGE = 1 << 30 };

struct info_args {
    uint64_t reply;
    uint32_t reply_size;
    uint32_t info;
    uint32_t period_ms; /* of the load, on the old kernels that time it */
    uint32_t padding;
};

struct control {
    int fd;
    unsigned long request;
};

/* Before the accel class, a node had no parent in sysfs, only a file that names its card. */
static bool is_card_of_old_node(const char *bus_id, int number)
{
    char path[64], address[32] = "";

    snprintf(path, sizeof path, "/sys/class/habanalabs/hl%d/pci_addr", number);

    FILE *file = fopen(path, "re");
    if (!file)
        return false;

    bool found = fscanf(file, "%31s", address) == 1 && strcmp(address, bus_id) == 0;
    fclose(file);
    return found;
}

static struct control open_control(const char *bus_id, const char *main_node)
{
    enum { FLAGS = O_RDWR | O_CLOEXEC | O_NOCTTY };
    char path[64], digits[8];

    if (sscanf(main_node, "/dev/accel/accel%7[0-9]", digits) == 1) {
        snprintf(path, sizeof path, "/dev/accel/accel_controlD%s", digits);
        return (struct control){ open(path, FLAGS), _IOWR('d', 0x40, struct info_args) };
    }
    for (int number = 0; number < MOST_CARDS; number++) {
        if (!is_card_of_old_node(bus_id, number))
            continue;
        snprintf(path, sizeof path, "/dev/hl_controlD%d", number);
        return (struct control){ open(path, FLAGS), _IOWR('H', 0x01, struct info_args) };
    }
    return (struct control){ -1 };
}

/* The driver copies as much of its answer as there is room for. */
static bool ask(struct control control, enum info info, void *reply, uint32_t size)
{
    /* It logs each question that it does not know, so a worker asks that one only once. */
    static _Atomic uint32_t unknown;
    struct info_args args = { (uintptr_t)reply, size, info, PERIOD_MS };

    if (unknown & 1U << info)
        return false;
    if (ioctl(control.fd, control.request, &args) == 0)
        return true;
    if (errno == ENOTTY || errno == EINVAL || errno == EOPNOTSUPP)
        unknown |= 1U << info;
    return false;
}

static void read_memory(struct query *query, struct control control)
{
    struct {
        uint64_t addresses[2];
        uint64_t size;
    } memory = { 0 };
    uint64_t free_bytes = 0;

    if (!ask(control, HARDWARE, &memory, sizeof memory) || !memory.size ||
        !ask(control, MEMORY, &free_bytes, sizeof free_bytes) ||
        free_bytes > memory.size + LARGEST_PAGE)
        return;
    /* The size is rounded down to whole pages, and what is free is not. */
    if (free_bytes > memory.size)
        free_bytes = memory.size;
    query_set(query, METRIC_MEM_USED, memory.size - free_bytes);
    query_set(query, METRIC_MEM_FREE, free_bytes);
}

static void read_values(struct query *query, struct control control)
{
    uint32_t status = OPERATIONAL, percent = 0;
    uint64_t milliwatts = 0;

    /* A card is reset after each job, and meanwhile logs a warning for any other question. */
    if (!ask(control, STATUS, &status, sizeof status) || status != OPERATIONAL)
        return;
    if (ask(control, LOAD, &percent, sizeof percent))
        query_set(query, METRIC_BUSY, percent);
    read_memory(query, control);
    /* The driver holds this against max_power, which is in mW. */
    if (ask(control, POWER, &milliwatts, sizeof milliwatts))
        query_set(query, METRIC_POWER, milliwatts);
}

void query_gaudi(struct query *query)
{
    query_step(query, "");

    struct control control = open_control(query->device->bus_id, query->node);
    if (control.fd >= 0)
        read_values(query, control);
    closep(&control.fd);
}
