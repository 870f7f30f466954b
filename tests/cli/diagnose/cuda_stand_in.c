/*
 * A stand-in for libcuda with CUDA_DEVICES devices, or two, whose memory is the heap.
 * CUDA_FAULT="CALL WHAT" makes that call return the number WHAT, or "hang" or "crash"; or, for the
 * copy back, "flip" a bit of the second device's buffer, or "skip" the copy. A copy between peers
 * has the same faults, from the second device to the first. The third device has no direct peer.
 */
#include <signal.h>
#include <stdio.h>

#include "util/text.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { ERROR_NOT_INITIALIZED = 3, ERROR_INVALID_CONTEXT = 201, ERROR_ALREADY_ENABLED = 704 };

struct context {
    char *memory;
    unsigned peers; /* a bit for each that it may access */
};

static bool started;
static struct context contexts[8], *current;

static int fault(const char *call)
{
    const char *what = startswith(getenv("CUDA_FAULT") ?: "", call) ?: "";

    if (streq(what, " hang"))
        pause();
    if (streq(what, " crash"))
        raise(SIGKILL);
    return (int)strtol(what, NULL, 10);
}

int cuDriverGetVersion(int *version)
{
    puts("chatter from the library");
    *version = 12040;
    return 0;
}

int cuGetErrorName(int code, const char **name)
{
    *name = code == 803 ? "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" : NULL;
    return !*name;
}

int cuInit(unsigned flags)
{
    started = true;
    return fault(__func__);
}

int cuDeviceGetCount(int *count)
{
    *count = (int)strtol(getenv("CUDA_DEVICES") ?: "2", NULL, 10);
    return started ? 0 : ERROR_NOT_INITIALIZED;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Stand-in %d", device);
    return 0;
}

int cuDeviceGetPCIBusId(char *bus_id, int size, int device)
{
    snprintf(bus_id, (size_t)size, "0000:%02X:00.0", 0xa + device);
    return 0;
}

int cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    *context = current = &contexts[device];
    return fault(__func__);
}

int cuCtxDestroy_v2(struct context *context)
{
    free(steal(context->memory));
    current = NULL;
    return 0;
}

int cuMemAlloc_v2(char **address, size_t size)
{
    if (!current)
        return ERROR_INVALID_CONTEXT;
    *address = current->memory = malloc(size);
    return fault(__func__);
}

int cuMemcpyHtoD_v2(char *to, const char *from, size_t size)
{
    memcpy(to, from, size);
    return fault(__func__);
}

int cuMemcpyDtoH_v2(char *to, const char *from, size_t size)
{
    if (!streq(getenv("CUDA_FAULT"), "cuMemcpyDtoH_v2 skip"))
        memcpy(to, from, size);
    if (streq(getenv("CUDA_FAULT"), "cuMemcpyDtoH_v2 flip") && current == &contexts[1])
        to[size - 1] ^= 1;
    return fault(__func__);
}

int cuCtxSetCurrent(struct context *context)
{
    current = context;
    return 0;
}

int cuCtxSynchronize(void)
{
    return 0;
}

int cuDeviceCanAccessPeer(int *can, int device, int peer)
{
    *can = device != 2 && peer != 2;
    return 0;
}

int cuCtxEnablePeerAccess(struct context *peer, unsigned flags)
{
    if (current == peer || current->peers & 1U << (peer - contexts))
        return ERROR_ALREADY_ENABLED;
    current->peers |= 1U << (peer - contexts);
    return 0;
}

int cuCtxDisablePeerAccess(struct context *peer)
{
    current->peers &= ~(1U << (peer - contexts));
    return 0;
}

/* Without peer access a copy goes through the host, and meets no fault. */
int cuMemcpyPeer(char *to, struct context *to_context, const char *from,
                 struct context *from_context, size_t size)
{
    bool is_faulty =
        from_context == &contexts[1] && to_context == contexts && from_context->peers & 1;

    if (to != to_context->memory || from != from_context->memory)
        return ERROR_INVALID_CONTEXT;
    if (!is_faulty || !streq(getenv("CUDA_FAULT"), "cuMemcpyPeer skip"))
        memcpy(to, from, size);
    if (is_faulty && streq(getenv("CUDA_FAULT"), "cuMemcpyPeer flip"))
        to[size - 1] ^= 1;
    return is_faulty ? fault(__func__) : 0;
}
