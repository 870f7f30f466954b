#include "worker/thread.h"

#include <pthread.h>

#include "util/base.h"

/* A scan keeps large tables on the stack, and musl's threads get 128 KiB. */
enum { STACK_SIZE = 4 * MIB };

void worker_start_thread(void *(*run)(void *userdata), void *userdata)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (pthread_create(&thread, &attributes, run, userdata) != 0)
        run(userdata);
    pthread_attr_destroy(&attributes);
}
