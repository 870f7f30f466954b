/* An AMD NPU's load, power and clock, by the GET_INFO ioctl of the kernel's amdxdna_accel.h. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "worker/backends.h"

enum info { CLOCKS = 3, SENSORS = 4 };
enum { POWER = 0, COLUMN_LOAD = 1, MILLI = -3, MOST_SENSORS = 32 };

struct npu_sensor {
    char label[64];
    uint32_t value;
    uint32_t statistics[3];
    char status[64];
    char unit[16];
    int8_t exponent;
    uint8_t type;
    uint8_t padding[6];
};

/* How many bytes of `reply` hold, or 0. */
static uint32_t ask(int fd, enum info info, void *reply, uint32_t size)
{
    struct {
        uint32_t info;
        uint32_t size;
        uint64_t reply;
    } query = { info, size, (uintptr_t)reply };

    return ioctl(fd, _IOWR('d', 0x47, query), &query) == 0 && query.size <= size ? query.size : 0;
}

static void read_sensors(struct query *query, int fd)
{
    struct npu_sensor sensors[MOST_SENSORS] = { 0 };
    const struct npu_sensor *end =
        sensors + ask(fd, SENSORS, sensors, sizeof sensors) / sizeof *end;
    const struct npu_sensor *power = NULL;
    unsigned columns = 0, sum = 0;
    bool is_absurd = false;

    for (const struct npu_sensor *sensor = sensors; sensor < end; sensor++) {
        if (sensor->type == POWER && sensor->exponent == MILLI)
            power = sensor;
        if (sensor->type == COLUMN_LOAD && sensor->exponent == 0) {
            is_absurd |= sensor->value > 100;
            sum += sensor->value;
            columns++;
        }
    }
    if (columns && !is_absurd)
        query_set(query, METRIC_BUSY, (sum + columns / 2) / columns);
    /* AMD's own driver gave a fixed number for power before it measured anything. */
    if (columns && power && power->value != UINT16_MAX)
        query_set(query, METRIC_POWER, power->value);
}

static void read_clock(struct query *query, int fd)
{
    struct {
        struct {
            char name[16];
            uint32_t mhz;
            uint32_t padding;
        } controller, cores;
    } clocks = { 0 };

    if (ask(fd, CLOCKS, &clocks, sizeof clocks))
        query_set(query, METRIC_CLOCK, clocks.cores.mhz);
}

/* The node is closed each time, since under some kernels an open one keeps the NPU awake. */
void query_xdna(struct query *query)
{
    query_step(query, "");

    cleanup(closep) int fd = open(query->node, O_RDWR | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0) {
        read_sensors(query, fd);
        read_clock(query, fd);
    }
}
