/*
 * What the handlers of protocol.h's requests work with. A handler may hang in a driver. It
 * runs in a thread of hwprobe-worker, or for a snapshot in the monitor's own process.
 */
#pragma once

#include <pthread.h>

#include "device/drm_clients.h"
#include "model/doc.h"
#include "util/root.h"
#include "util/steps.h"

/* What one request leaves for the next. Several threads may use it at once. */
struct handlers {
    pthread_mutex_t lock;
    struct baseline *baselines; /* one for each device whose load has been read */
    struct drm_clients clients;
    int64_t clients_round;
};

#define HANDLERS_INIT                                                                              \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER                                                                  \
    }

/* One request while it is being answered. */
struct worker_call {
    struct steps steps; /* first, so that its hook can find the rest */
    struct root *root;
    json_object *request, *reply;
    struct error error;

    /* Tells the monitor of a step. False if this process must not enter a driver. */
    bool (*announce)(struct worker_call *call, const char *name, uint64_t usec);
    void *userdata;
};
