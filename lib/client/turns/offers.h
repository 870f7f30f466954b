/* What a job could be given, in the one order by which `run`, `env` and `advise` choose. */
#pragma once

#include "client/advice/process_limits.h"
#include "client/hwprobe.h"
#include "client/turns/occupancy.h"
#include "runtimes/installed.h"
#include "runtimes/plan.h"
#include "runtimes/visible.h"

/* A card, or one instance of it. */
struct offer {
    json_object *device; /* a part (see instances.h) with the keys of visible_names_add() */
    json_object *card, *instance; /* where that is in the profile; the second may be NULL */
    json_object *on_machine;      /* the card as the machine has it */
    json_object *reading;         /* or NULL */
    size_t place;                 /* in the order of the profile */
    struct plan plan;
    bool is_near; /* to the CPUs that the process may use */
    bool drives_display, was_display_read;

    /* From offers_read_claims(). */
    struct claims claims;
    struct occupancy occupancy;
};

/* A zeroed one is empty. */
struct offers {
    json_object *profile; /* as the caller can use it */
    struct root *root;    /* NULL if there are no files to go with the profile */
    struct process_limits limits;
    struct visibles lists;
    struct installed installed;
    struct offer *items; /* all, the best first */
    size_t count;
};

#define OFFER_FOREACH(item, offers)                                                                \
    for (struct offer * (item) = (offers)->items;                                                  \
         (item) && (item) < (offers)->items + (offers)->count; (item)++)

enum {
    OFFERS_FOR_CALLER = 1 << 0,     /* only what this process may open */
    OFFERS_WITH_VARIABLES = 1 << 1, /* and what its variables leave */
};

/* From the machine's profile. Clear the offers also after a failure. */
int offers_list(hwprobe *context, json_object *machine, unsigned flags, struct offers *offers);
void offers_clear(struct offers *offers);

/* Adds one for a device that the profile does not list. It takes the device over. */
int offers_add_unlisted(struct offers *offers, json_object *device);

/* Reads the devices, and their processes where only those can tell whether one is taken. */
int offers_take_readings(hwprobe *context, json_object *machine, struct offers *offers);
void offers_set_readings(struct offers *offers, json_object *readings);

/* Works out who has each, and puts them in order. `table` is NULL if no claim applies. */
int offers_read_claims(struct offers *offers, struct lock_table *table);

/* False, with the cause in `why`, if no job could compute on it, however free it were. */
bool offer_can_serve(const struct offer *offer, struct error *why);

/* Negative if `a` is the better by what it is and how well it is, whoever is using it. */
int offer_compare_hardware(const struct offer *a, const struct offer *b);

/* The higher, the later in the order, whatever its speed and its memory. */
int offer_tier(const struct offer *offer);
