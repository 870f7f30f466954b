/* How work that reads many sources tells the monitor which one it is at, in case that one hangs. */
#pragma once

#include "util/strv.h"

struct steps {
    /* `name` is "" between sources. With `usec`, the step has that long. False: leave it out. */
    bool (*begin)(struct steps *steps, const char *name, uint64_t usec);
};

static inline bool step_begin(struct steps *steps, const char *name)
{
    return steps->begin(steps, name, 0);
}
