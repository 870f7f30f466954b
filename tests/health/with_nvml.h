#pragma once

#include "tests/health/health.h"
#include "tests/support/nvml.h"

/* A live machine with one card, and the stand-in for NVML. */

#define HERE LIVE_WITH_LOG "LD_LIBRARY_PATH=$PWD/lib NVML_STAND_IN=$PWD/nvml "
#define ASK HERE "hwprobectl --local --config /dev/null"

/* With the daemon's runtime folder where clients look for it, in a mount namespace of their own. */
#define BESIDE_DAEMON                                                                              \
    "unshare -m sh -c 'mount -t tmpfs run /run && mkdir /run/hwprobe && mount --bind run "         \
    "/run/hwprobe"                                                                                 \
    " && exec env \"$@\"' sh " HERE "hwprobectl --config /dev/null"

static inline void skip_unless_namespaces(void)
{
    if (run("unshare -m true").status)
        skip("it needs a mount namespace");
}

static inline const char *begin(void)
{
    one_nvidia_card();
    must("mkdir lib && ln -s $BUILD/tests/health/nvml-health.so lib/libnvidia-ml.so.1");
    return nvml_gpu(0, NVIDIA);
}

/* `answers` are words: FILE=VALUE. They are taken away again. */
static inline void expect(const char *answers, const char *verdict)
{
    must("for word in %s; do echo ${word#*=} >nvml/0/${word%%=*}; done", answers);

    const char *got = verdict_of(ASK);
    ck_assert_msg(streq(got, verdict), "\"%s\", not \"%s\", for: %s", got, verdict, answers);
    must("for word in %s; do rm nvml/0/${word%%=*}; done", answers);
}

static inline void await_verdict(const char *verdict)
{
    while (!streq(verdict_of("hwprobectl"), verdict))
        await_change();
}
