#pragma once

#include "daemon/machine.h"
#include "model/tags_delay.h"

/* What the daemon says of the machine at one time. */
struct publication {
    json_object *profile;
    json_object *stable; /* the same without volatile keys */
    json_object *known_tags;
};

/* `last` is the profile published before, or NULL. It and `waits` are as for tags_delay(). */
int publication_make(struct machine *machine, json_object *last, struct tag_waits *waits,
                     struct publication *publication);
void publication_clear(struct publication *publication);
