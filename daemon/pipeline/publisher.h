/* Publishes a profile: in the runtime files, in the journal, and through the callbacks. */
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

/* Whoever passes the news on. */
struct publisher_callbacks {
    /* `before` is empty for the first profile. The runtime files are in place by now. */
    void (*on_profile)(void *userdata, const struct publication *before);
    void (*on_event)(void *userdata, json_object *event);
    /* The scan that these tickets asked for is published; or else, why it is not. */
    void (*on_served)(void *userdata, uint64_t ticket, const char *failure);

    /* A read has ended. NULL without memory. */
    void (*on_readings)(void *userdata, json_object *readings);
    void *userdata;
};

struct publisher {
    struct machine *machine;
    struct publisher_callbacks callbacks;

    struct publication current; /* empty until the first scan is published */
    uint64_t generation;
    json_object *events; /* the last ones, as JSON text, which takes a tenth of the memory */
    int64_t seq;
    char instance[33];
    char worst_sensor[128];
    bool files_stale;
    json_object *answers; /* as last written */
};

/* The first two members are set by the caller. */
int publisher_init(struct publisher *publisher);
void publisher_clear(struct publisher *publisher);

/* It empties `publication`. `ended` lists the faults that have, for the first one to tell of. */
int publisher_publish(struct publisher *publisher, struct publication *publication,
                      json_object *ended);

/* The events that are still kept and came after number `seq`. */
int publisher_list_events(const struct publisher *publisher, uint64_t seq, json_object **ret_list);
