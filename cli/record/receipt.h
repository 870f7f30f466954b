/* What the job used and met with, as lines on stderr and as the document of --summary. */
#pragma once

#include "cli/record/faults.h"
#include "cli/record/usage.h"

struct receipt {
    struct usages usages;
    struct faults faults;
    bool lacks_end; /* no sample was taken after the command had ended */
};

/* Both come after usages_finish(). The first gives NULL without memory. */
json_object *receipt_to_document(const struct receipt *receipt);
void receipt_say(const struct receipt *receipt);
