#include "client/turns/offers.h"

#include "client/context.h"
#include "client/readings.h"
#include "device/display.h"
#include "model/classify.h"
#include "model/health.h"
#include "model/instances.h"
#include "runtimes/planner.h"
#include "runtimes/visible_names.h"

/* Spare memory counts in twentieths first, so that a few megabytes do not outweigh nearness. */
enum { MEMORY_STEPS = 20 };

enum { TIER_DEGRADED = 1, TIER_SMALL = 2, TIER_TAKEN = 4, TIER_SILENT = 8 };

void offers_clear(struct offers *offers)
{
    OFFER_FOREACH (offer, offers) {
        json_object_put(offer->device);
        json_object_put(offer->on_machine);
        json_object_put(offer->reading);
        claims_clear(&offer->claims);
    }
    free(offers->items);
    visibles_clear(&offers->lists);
    installed_clear(&offers->installed);
    root_free(offers->root);
    json_object_put(offers->profile);
    *offers = (struct offers){ 0 };
}

static int add(struct offers *offers, struct offer offer)
{
    int r = offer.device ? array_grow(&offers->items, offers->count, sizeof offer) : -ENOMEM;

    if (r < 0)
        return r;
    offer.place = offers->count;
    offer.plan = plan_for(offer.device, doc_string(offers->profile, "arch"), &offers->installed);
    json_object_get(offer.device);
    json_object_get(offer.on_machine);
    offers->items[offers->count++] = offer;
    return 0;
}

int offers_add_unlisted(struct offers *offers, json_object *device)
{
    int r = add(offers, (struct offer){ device, device, .on_machine = device });

    json_object_put(device);
    return r;
}

static int add_card(struct offers *offers, json_object *card, json_object *on_machine)
{
    cleanup(doc_freep) json_object *parts = accelerator_divide(card);
    struct cpuset near = doc_cpuset(card, "local_cpus");
    int r = parts ? 0 : -ENOMEM;

    cpuset_intersect(&near, &offers->limits.cpus);
    DOC_FOREACH (part, parts)
        r = r
                ?: add(offers,
                       (struct offer){ part, card, doc_at(accelerator_instances(card), part_index),
                                       on_machine, .is_near = cpuset_count(&near) });
    return r;
}

int offers_list(hwprobe *context, json_object *machine, unsigned flags, struct offers *offers)
{
    cleanup(doc_freep) json_object *mine = NULL;
    bool with_variables = flags & OFFERS_WITH_VARIABLES;

    offers_clear(offers);
    int r = flags & OFFERS_FOR_CALLER ? context_for_caller(context, machine, &mine) : 0;
    if (r < 0 || !(offers->profile = doc_copy(mine ?: machine)))
        return r ?: -ENOMEM;

    /* In a sandbox that hides /sys the daemon still answers, and the affinity is still known. */
    if (!profile_is_override(machine)) {
        root_open(context->root_folder, NULL, &offers->root);
        if (flags & OFFERS_FOR_CALLER && (offers->root || !context->root_folder))
            process_limits_read(offers->root, &offers->limits);
    }
    if (offers->root && doc_length(profile_devices(machine)))
        r = installed_find(offers->root, with_variables && !context->root_folder,
                           &offers->installed);
    r = r ?: visible_names_add(offers->root, offers->profile, with_variables, &offers->lists);
    DOC_FOREACH (card, profile_devices(offers->profile))
        r = r ?: add_card(offers, card, doc_at(profile_devices(machine), card_index));
    return r;
}

void offers_set_readings(struct offers *offers, json_object *readings)
{
    OFFER_FOREACH (offer, offers) {
        json_object *reading = records_match(readings, offer->card);

        doc_replace(&offer->reading, part_reading(offer->device, offer->card, reading));

        if (offer->was_display_read || !occupancy_needs_processes(offer->device, offer->reading))
            continue;

        /* What Windows draws with the card cannot be seen from here. */
        offer->was_display_read = true;
        offer->drives_display =
            accelerator_has_api(offer->card, "dxg") ||
            (offers->root && display_is_connected(offers->root, doc_string(offer->card, "bus_id")));
    }
}

static int read_devices(hwprobe *context, json_object *machine, unsigned flags,
                        struct offers *offers)
{
    cleanup(doc_freep) json_object *readings = NULL;
    int r = readings_take(context, machine, flags, &readings);

    if (r == 0)
        offers_set_readings(offers, readings);
    return r;
}

int offers_take_readings(hwprobe *context, json_object *machine, struct offers *offers)
{
    int r = read_devices(context, machine, READ_AHEAD, offers);

    /* The daemon's sample may be a second old, and so still count a job that has ended. */
    OFFER_FOREACH (offer, offers)
        if (r == 0 && !doc_get(offer->reading, "processes") &&
            occupancy_needs_processes(offer->device, offer->reading) &&
            offer_can_serve(offer, NULL))
            return read_devices(context, machine, HWPROBE_READ_PROCESSES | READ_AFRESH, offers);
    return r;
}

bool offer_can_serve(const struct offer *offer, struct error *why)
{
    const char *main_api = accelerator_main_api(offer->on_machine);
    json_object *device = offer->device;
    const char *id = record_id(device);

    if (doc_get(device, "hidden_by"))
        error_format(why, "%s hides %s", doc_string(device, "hidden_by"), id);
    else if (!accelerator_is_usable(device) || (main_api && !accelerator_has_api(device, main_api)))
        error_format(why, "%s cannot be used. %s", id, doc_string(device, "reason"));
    else if (doc_is(device, "health", "failed"))
        error_format(why, "%s has failed; see: hwprobectl health", id);
    else if (doc_bool(offer->reading, "lost"))
        error_format(why, "%s has stopped responding; see: hwprobectl health", id);
    else if (doc_get(device, "mig_instances") && !doc_int(device, "mig_instances"))
        error_format(why, "%s is in MIG mode, and has no instance; make one with nvidia-smi mig",
                     id);
    else
        return true;
    return false;
}

static int hardware_tier(const struct offer *offer)
{
    json_object *device = offer->device;

    return TIER_SILENT * accelerator_is_silent(device, offer->reading) +
           TIER_SMALL * (accelerator_is_small_gpu(device) || accelerator_is_kind(device, "npu")) +
           TIER_DEGRADED * doc_is(device, "health", "degraded");
}

int offer_tier(const struct offer *offer)
{
    return hardware_tier(offer) + TIER_TAKEN * occupancy_is_taken(&offer->occupancy);
}

int offer_compare_hardware(const struct offer *a, const struct offer *b)
{
    return hardware_tier(a) - hardware_tier(b)
               ?: COMPARE(b->plan.speed, a->plan.speed)
               ?: COMPARE(accelerator_memory(b->device), accelerator_memory(a->device))
               ?: COMPARE(a->place, b->place);
}

static int64_t rough_room(const struct offer *offer)
{
    int64_t size = accelerator_memory(offer->device), step = size / MEMORY_STEPS;

    return step > 0 && offer->occupancy.room > 0
               ? size - (size - offer->occupancy.room) / step * step
               : offer->occupancy.room;
}

/* One that is awake and gave no reading may be in use. */
static bool is_unread(const struct offer *offer)
{
    return !doc_get(offer->reading, "mem_free_bytes") && !doc_bool(offer->reading, "asleep");
}

static int best_first(const void *first, const void *second)
{
    const struct offer *a = first, *b = second;

    return offer_tier(a) - offer_tier(b)
               ?: COMPARE(b->plan.speed, a->plan.speed)
               ?: COMPARE(rough_room(b), rough_room(a))
               ?: is_unread(a) - is_unread(b)
               ?: b->is_near - a->is_near
               ?: COMPARE(b->occupancy.room, a->occupancy.room)
 ?: COMPARE(doc_int(a->device, "runtime_index"), doc_int(b->device, "runtime_index"))
               ?: COMPARE(a->place, b->place);
}

static int find_occupancy(const struct offers *offers, struct lock_table *table,
                          struct offer *offer)
{
    cleanup(claims_clear) struct claims sharing = { 0 };
    bool shares = table && doc_get(offer->instance, "gpu_instance");

    claims_clear(&offer->claims);
    int r = table ? claims_find(table, offer->device, &offer->claims) : 0;
    OFFER_FOREACH (other, offers)
        if (shares && other->card == offer->card &&
            parts_share_memory(offer->device, other->device))
            keep_error(&r, claims_find(table, other->device, &sharing));

    offer->occupancy = occupancy_find(&(struct occupancy_facts){
        offer->device, offer->reading, &offer->claims, shares ? &sharing : &offer->claims,
        offers->root, offer->drives_display });
    return r;
}

int offers_read_claims(struct offers *offers, struct lock_table *table)
{
    struct lock_table *in_use = table && !lock_table_is_empty(table) ? table : NULL;
    int r = 0;

    OFFER_FOREACH (offer, offers)
        keep_error(&r, find_occupancy(offers, in_use, offer));
    if (offers->count)
        qsort(offers->items, offers->count, sizeof *offers->items, best_first);
    return r;
}
