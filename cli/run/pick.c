#include "cli/run/pick.h"

#include "model/classify.h"
#include "model/health.h"

/* What two devices gain from each other. Each outweighs all that follow it. */
enum { SAME_RUNTIME = 4, LINKED = 2, SAME_NODE = 1 };

struct pick_candidate {
    json_object *device;
    size_t place; /* in the profile */
    int64_t free_bytes;
    int64_t worth; /* the same, but half for a device that is degraded */
    bool is_silent;
    bool is_small;  /* its memory is RAM, and no measure of what it can do */
    bool is_unread; /* it is awake and gave no reading, so it may be in use */
    int pull;       /* towards the group that is being grown; negative once it is in it */
};

struct pick_set {
    struct pick_candidate *candidates;
    size_t count;
    uint8_t *closeness; /* count by count */
};

static void pick_set_clear(struct pick_set *set)
{
    free(set->candidates);
    free(set->closeness);
}

/* A card that gives no reading, as one that sleeps, is taken to be empty. */
static int64_t free_bytes(json_object *device, json_object *reading)
{
    int64_t size = accelerator_memory(device);

    if (!doc_get(reading, "mem_free_bytes"))
        return size;
    return MIN(doc_int(reading, "mem_free_bytes"), size ?: INT64_MAX);
}

static struct pick_candidate weigh(json_object *device, size_t place, json_object *readings)
{
    json_object *reading = records_match(readings, device);

    int64_t bytes = free_bytes(device, reading);

    return (struct pick_candidate){
        device,
        place,
        bytes,
        doc_is(device, "health", "degraded") ? bytes / 2 : bytes,
        .is_silent = accelerator_is_silent(device, reading),
        .is_small = accelerator_is_small_gpu(device) || accelerator_is_kind(device, "npu"),
        .is_unread = !doc_get(reading, "mem_free_bytes") && !doc_bool(reading, "asleep"),
    };
}

/* No link makes up for a card that is nearly full, or for being no card at all. */
static bool is_outclassed(const struct pick_candidate *a, const struct pick_candidate *by)
{
    return a->is_silent > by->is_silent || a->is_small > by->is_small ||
           a->free_bytes < by->free_bytes / 2;
}

static int best_first(const void *first, const void *second)
{
    const struct pick_candidate *a = first, *b = second;

    return a->is_silent - b->is_silent ?: a->is_small - b->is_small ?: (a->worth < b->worth) - (a->worth > b->worth)
               ?: a->is_unread - b->is_unread
               ?: doc_is(a->device, "health", "degraded") - doc_is(b->device, "health", "degraded")
               ?: (a->place > b->place) - (a->place < b->place);
}

static uint8_t closeness(json_object *a, json_object *b)
{
    if (!accelerator_is_from(a, doc_string(b, "vendor")) ||
        !json_object_equal(doc_at(doc_get(a, "apis"), 0), doc_at(doc_get(b, "apis"), 0)))
        return 0;

    bool linked = doc_lists(a, "peers", record_id(b));
    bool same_node = doc_get(a, "numa_node") &&
                     json_object_equal(doc_get(a, "numa_node"), doc_get(b, "numa_node"));
    return SAME_RUNTIME + linked * LINKED + same_node * SAME_NODE;
}

static int measure(struct pick_set *set)
{
    size_t count = set->count;

    if (!(set->closeness = calloc(count, count)))
        return -ENOMEM;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            set->closeness[a * count + b] = set->closeness[b * count + a] =
                closeness(set->candidates[a].device, set->candidates[b].device);
    return 0;
}

/* Grows a group from `seed`, by the closest each time. Returns the closeness of all its pairs. */
static int64_t grow(struct pick_set *set, size_t seed, size_t size)
{
    struct pick_candidate *all = set->candidates;
    int64_t total = 0;

    for (size_t i = 0; i < set->count; i++)
        all[i].pull = 0;
    for (size_t newest = seed; size > 0; size--) {
        const uint8_t *row = set->closeness + newest * set->count;

        total += all[newest].pull;
        all[newest].pull = -1;
        for (size_t i = 0; i < set->count; i++) {
            if (all[i].pull >= 0)
                all[i].pull += row[i];
            if (all[i].pull > all[newest].pull)
                newest = i;
        }
    }
    return total;
}

/* Of equally close groups, the one around the device with most free memory. */
static void mark_closest_group(struct pick_set *set, size_t size)
{
    int64_t best = -1;
    size_t best_seed = 0;

    for (size_t seed = 0; size < set->count && seed < set->count; seed++) {
        int64_t total = grow(set, seed, size);

        if (total > best) {
            best = total;
            best_seed = seed;
        }
    }
    grow(set, best_seed, size);
}

int pick_devices(json_object *devices, json_object *readings, size_t count,
                 json_object **ret_picked)
{
    cleanup(pick_set_clear) struct pick_set set = { .count = doc_length(devices) };
    cleanup(doc_freep) json_object *picked = json_object_new_array();
    struct pick_candidate *all = set.candidates = calloc(set.count, sizeof *all);

    if (!all)
        return -ENOMEM;
    DOC_FOREACH (device, devices)
        all[device_index] = weigh(device, device_index, readings);
    qsort(all, set.count, sizeof *all, best_first);

    while (set.count > count && (count == 1 || is_outclassed(&all[set.count - 1], &all[count - 1])))
        set.count--;

    int r = measure(&set);
    if (r < 0)
        return r;
    mark_closest_group(&set, count);
    for (size_t i = 0; i < set.count; i++)
        if (all[i].pull < 0)
            keep_error(&r, doc_append(picked, json_object_get(all[i].device)));
    if (r == 0)
        *ret_picked = steal(picked);
    return r;
}
