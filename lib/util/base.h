/* What every file needs: ownership helpers, the clock and the documented limits. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KIB 1024LL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define USEC_PER_MSEC 1000ULL
#define USEC_PER_SEC 1000000ULL

/* A profile holds no number as large as this. */
#define LIMIT_NUMBER 9000000000000000000LL

enum {
    LIMIT_CPUS = 8192,
    LIMIT_FILE = MIB,
};

#define cleanup(function) __attribute__((cleanup(function)))
#define printf_like(string, first) __attribute__((format(printf, string, first)))

/* Hands a pointer on, so that its cleanup attribute no longer owns it. */
#define steal(pointer)                                                                             \
    ({                                                                                             \
        __typeof__(pointer) stolen = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        stolen;                                                                                    \
    })

#define ELEMENTS(array) (sizeof(array) / sizeof((array)[0]))
#define FOREACH(item, array)                                                                       \
    for (__typeof__ (&(array)[0])(item) = (array); (item) < (array) + ELEMENTS(array); (item)++)

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, for sorting in rising order. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* musl lacks it. */
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call)                                                                   \
    ({                                                                                             \
        __typeof__(call) retried;                                                                  \
        do                                                                                         \
            retried = (call);                                                                      \
        while (retried == -1 && errno == EINTR);                                                   \
        retried;                                                                                   \
    })
#endif

static inline void freep(void *pointer)
{
    free(*(void **)pointer);
}

static inline void closep(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

static inline int steal_fd(int *fd)
{
    int stolen = *fd;

    *fd = -1;
    return stolen;
}

/* -errno, in a form that compilers and analysers can see is negative. */
static inline int negative_errno(void)
{
    int r = -errno;

    return r < 0 ? r : -EIO;
}

/* For a run of steps that all happen whatever fails: *first keeps the first failure. Returns it. */
static inline int keep_error(int *first, int r)
{
    if (*first >= 0 && r < 0)
        *first = r;
    return *first;
}

static inline uint64_t now_usec(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * USEC_PER_SEC + (uint64_t)now.tv_nsec / 1000;
}

/* Makes room for item number `count` in an array that only ever grows through this function. */
static inline int array_grow(void *array_pointer, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return 0;

    void *grown = reallocarray(*(void **)array_pointer, count ? 2 * count : 1, item_size);
    if (!grown)
        return -ENOMEM;
    *(void **)array_pointer = grown;
    return 0;
}
