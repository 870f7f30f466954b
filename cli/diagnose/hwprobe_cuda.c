/*
 * hwprobe-cuda: loads NVIDIA's libcuda for `hwprobectl doctor` and `report`, since it can hang or
 * crash. The format is private to hwprobe; each line is flushed, so a crash loses nothing:
 *
 *   missing WHY               the library or a symbol cannot be loaded
 *   version 12.4              the newest CUDA that the driver supports
 *   device BUS_ID NAME        what follows is about this device
 *   error CODE CALL NAME      a call failed
 *   corrupt | ok              how the buffer came back
 *
 * and for `peers`:
 *
 *   alone                     there is only one device
 *   pair BUS_ID BUS_ID        what follows is about a copy from the first to the second
 *   corrupt | copied HOW RATE "direct" or "staged" through the host, in GB/s
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WORDS = 256 * 1024, PEER_WORDS = 32 * WORDS, TIMED_COPIES = 4, ERROR_NO_DEVICE = 100 };

struct gpu {
    int device;
    char bus_id[32];
    void *context;
    uintptr_t memory;
};

static uint32_t sent[PEER_WORDS], received[PEER_WORDS];

static FILE *answer;

static struct {
    int (*cuDriverGetVersion)(int *version);
    int (*cuGetErrorName)(int code, const char **name);
    int (*cuInit)(unsigned flags);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuDeviceGetName)(char *name, int size, int device);
    int (*cuDeviceGetPCIBusId)(char *bus_id, int size, int device);
    int (*cuCtxCreate_v2)(void **context, unsigned flags, int device);
    int (*cuCtxDestroy_v2)(void *context);
    int (*cuMemAlloc_v2)(uintptr_t *address, size_t size);
    int (*cuMemcpyHtoD_v2)(uintptr_t to, const void *from, size_t size);
    int (*cuMemcpyDtoH_v2)(void *to, uintptr_t from, size_t size);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuCtxSynchronize)(void);
    int (*cuDeviceCanAccessPeer)(int *can, int device, int peer);
    int (*cuCtxEnablePeerAccess)(void *peer, unsigned flags);
    int (*cuCtxDisablePeerAccess)(void *peer);
    int (*cuMemcpyPeer)(uintptr_t to, void *to_context, uintptr_t from, void *from_context,
                        size_t size);
} cuda;

static bool load(bool for_peers)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);

#define FIND(name) (cuda.name = (__typeof__(cuda.name))dlsym(library, #name))
    if (library && FIND(cuDriverGetVersion) && FIND(cuGetErrorName) && FIND(cuInit) &&
        FIND(cuDeviceGetCount) && FIND(cuDeviceGet) && FIND(cuDeviceGetName) &&
        FIND(cuDeviceGetPCIBusId) && FIND(cuCtxCreate_v2) && FIND(cuCtxDestroy_v2) &&
        FIND(cuMemAlloc_v2) && FIND(cuMemcpyHtoD_v2) && FIND(cuMemcpyDtoH_v2) &&
        (!for_peers ||
         (FIND(cuCtxSetCurrent) && FIND(cuCtxSynchronize) && FIND(cuDeviceCanAccessPeer) &&
          FIND(cuCtxEnablePeerAccess) && FIND(cuCtxDisablePeerAccess) && FIND(cuMemcpyPeer))))
        return true;
    fprintf(answer, "missing %s\n", dlerror());
    return false;
}

static bool succeeded(const char *call, int code)
{
    const char *name = NULL;

    if (code == 0)
        return true;
    cuda.cuGetErrorName(code, &name);
    fprintf(answer, "error %d %s %s\n", code, call, name ?: "an unknown error");
    return false;
}

#define CALL(name, ...) succeeded(#name, cuda.name(__VA_ARGS__))

/* It leaves the GPU's context current. */
static bool open_gpu(int ordinal, size_t size, struct gpu *gpu)
{
    char name[128] = "";

    int code = cuda.cuDeviceGet(&gpu->device, ordinal);
    if (code == 0) {
        cuda.cuDeviceGetName(name, sizeof name - 1, gpu->device);
        cuda.cuDeviceGetPCIBusId(gpu->bus_id, sizeof gpu->bus_id - 1, gpu->device);
    }
    if (!*gpu->bus_id)
        *gpu->bus_id = '-';
    fprintf(answer, "device %s %s\n", gpu->bus_id, name);
    return succeeded("cuDeviceGet", code) && CALL(cuCtxCreate_v2, &gpu->context, 0, gpu->device) &&
           CALL(cuMemAlloc_v2, &gpu->memory, size);
}

/* Every word differs from the others, and from what a copy that does nothing would leave. */
static void fill_buffers(uint32_t words)
{
    static uint32_t round;

    round++;
    for (uint32_t i = 0; i < words; i++) {
        sent[i] = (i + round) * 2654435761U;
        received[i] = ~sent[i];
    }
}

static void round_trip(int ordinal)
{
    const size_t size = WORDS * sizeof *sent;
    struct gpu gpu = { 0 };

    fill_buffers(WORDS);
    if (open_gpu(ordinal, size, &gpu) && CALL(cuMemcpyHtoD_v2, gpu.memory, sent, size) &&
        CALL(cuMemcpyDtoH_v2, received, gpu.memory, size))
        fputs(memcmp(sent, received, size) == 0 ? "ok\n" : "corrupt\n", answer);
    if (gpu.context)
        cuda.cuCtxDestroy_v2(gpu.context);
}

static bool upload(const struct gpu *gpu, const void *data)
{
    return CALL(cuCtxSetCurrent, gpu->context) &&
           CALL(cuMemcpyHtoD_v2, gpu->memory, data, sizeof sent) &&
           succeeded("cuCtxSynchronize", cuda.cuCtxSynchronize());
}

static double seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool copy_across(const struct gpu *from, const struct gpu *to, int times)
{
    while (times--)
        if (!CALL(cuMemcpyPeer, to->memory, to->context, from->memory, from->context, sizeof sent))
            return false;
    return succeeded("cuCtxSynchronize", cuda.cuCtxSynchronize());
}

/* The first copy is the one that is read back. It also sets the path up, and so is not timed. */
static void copy_and_compare(const struct gpu *from, const struct gpu *to, bool is_direct)
{
    if (!copy_across(from, to, 1) || !CALL(cuCtxSetCurrent, to->context) ||
        !CALL(cuMemcpyDtoH_v2, received, to->memory, sizeof received) ||
        !CALL(cuCtxSetCurrent, from->context))
        return;
    if (memcmp(sent, received, sizeof sent) != 0) {
        fputs("corrupt\n", answer);
        return;
    }

    double began = seconds();
    if (copy_across(from, to, TIMED_COPIES))
        fprintf(answer, "copied %s %.1f\n", is_direct ? "direct" : "staged",
                TIMED_COPIES * (double)sizeof sent / 1e9 / (seconds() - began));
}

static void try_pair(const struct gpu *from, const struct gpu *to)
{
    int is_direct = 0;

    fprintf(answer, "pair %s %s\n", from->bus_id, to->bus_id);
    fill_buffers(PEER_WORDS);
    if (!upload(to, received) || !upload(from, sent) ||
        !CALL(cuDeviceCanAccessPeer, &is_direct, from->device, to->device) ||
        (is_direct && !CALL(cuCtxEnablePeerAccess, to->context, 0)))
        return;
    copy_and_compare(from, to, is_direct);
    /* Without an NVSwitch, a GPU may have only eight peers at once. */
    if (is_direct)
        cuda.cuCtxDisablePeerAccess(to->context);
}

static void try_pairs(int count)
{
    struct gpu *gpus = calloc((size_t)count, sizeof *gpus), *end = gpus;

    if (!gpus)
        _exit(EXIT_FAILURE);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        *end = (struct gpu){ 0 };
        end += open_gpu(ordinal, sizeof sent, end);
    }
    for (const struct gpu *one = gpus; one < end; one++)
        for (const struct gpu *other = one + 1; other < end; other++) {
            try_pair(one, other);
            try_pair(other, one);
        }
    free(gpus);
}

static void try_devices(bool in_pairs)
{
    int count = 0;

    if (!CALL(cuInit, 0) || !CALL(cuDeviceGetCount, &count) ||
        !succeeded("cuDeviceGetCount", count > 0 ? 0 : ERROR_NO_DEVICE))
        return;
    if (in_pairs && count == 1)
        fputs("alone\n", answer);
    else if (in_pairs)
        try_pairs(count);
    else
        for (int ordinal = 0; ordinal < count; ordinal++)
            round_trip(ordinal);
}

int main(int argc, char **argv)
{
    const char *task = argc == 2 ? argv[1] : "";
    bool in_pairs = strcmp(task, "peers") == 0, tries = in_pairs || strcmp(task, "try") == 0;
    int version = 0;

    if (!tries && strcmp(task, "version") != 0) {
        fputs("hwprobe-cuda is run by hwprobectl; see hwprobectl-doctor(1).\n", stderr);
        return 2;
    }
    /* What the library prints goes to stderr. */
    answer = fdopen(dup(STDOUT_FILENO), "we"); // NOLINT(android-cloexec-dup)
    if (!answer || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return EXIT_FAILURE;
    setlinebuf(answer);

    if (load(in_pairs)) {
        /* This needs no cuInit, and so wakes no device. */
        if (cuda.cuDriverGetVersion(&version) == 0 && version > 0)
            fprintf(answer, "version %d.%d\n", version / 1000, version % 1000 / 10);
        if (tries)
            try_devices(in_pairs);
    }
    /* A library's destructors are one more place to hang. */
    _exit(EXIT_SUCCESS);
}
