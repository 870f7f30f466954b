/* Puts the newest scan and sample together into what the daemon says of the machine. */
#pragma once

#include "daemon/machine.h"

struct publication {
    json_object *profile;
    json_object *stable; /* the same without volatile keys */
    json_object *known_tags;
};

struct judge {
    struct machine *machine;
    json_object *last; /* the profile of its last edition, or of the last daemon's; or NULL */
    struct tag_waits waits;
};

/* Call it again at waits.next_usec, on CLOCK_MONOTONIC, unless that is 0. */
int judge_machine(struct judge *judge, struct publication *ret_edition);
void judge_clear(struct judge *judge);
void publication_clear(struct publication *publication);
