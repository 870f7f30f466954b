#include "cli/run/pick.h"

#include "device/pci_path.h"
#include "model/instances.h"

/* What two devices gain from each other. Over a group, each outweighs all that follow it. */
#define SAME_RUNTIME 10000000000000LL
#define BETTER_TIER 100000000000LL
#define PER_LINK 1000000LL
#define PER_PCI_STEP 1000LL
#define SAME_NODE 1LL

enum { MOST_LINKS = 64 };

/* Up to this many, every group is tried. */
enum { FEW_DEVICES = 16 };

struct pick_set {
    size_t count, wanted;
    int64_t *closeness; /* count by count */
    int64_t *pull; /* of each towards the group that is being grown; negative once it is in it */
};

static void pick_set_clear(struct pick_set *set)
{
    free(set->closeness);
    free(set->pull);
}

/* No link makes up for a card that is nearly full, or far slower. */
static bool is_outclassed(const struct offer *offer, const struct offer *by)
{
    return offer_tier(offer) > offer_tier(by) || offer->plan.speed < by->plan.speed / 2 ||
           MAX(offer->occupancy.room, 0) < by->occupancy.room / 2;
}

/* A peer with no direct link is still reached faster than through PCIe, so it counts for half. */
static int64_t half_links(const struct offer *a, const struct offer *b)
{
    json_object *links = doc_get(doc_get(a->card, "peer_links"), record_id(b->card));

    if (doc_bool(a->card, "mig_enabled") || doc_bool(b->card, "mig_enabled"))
        return 0;
    if (a->card == b->card)
        return 2LL * MOST_LINKS;
    if (!doc_lists(a->card, "peers", record_id(b->card)))
        return 0;
    return links ? MIN(MAX(2 * json_object_get_int64(links), 1), 2LL * MOST_LINKS - 1) : 2;
}

static int64_t closeness(json_object *profile, const struct offer *a, const struct offer *b,
                         int worst_tier)
{
    json_object *node = doc_get(a->card, "numa_node");

    if (!accelerator_is_from(a->card, doc_string(b->card, "vendor")) ||
        !streq(accelerator_main_api(a->card), accelerator_main_api(b->card)) ||
        (a->card == b->card && parts_share_memory(a->device, b->device)))
        return 0;
    return SAME_RUNTIME +
           BETTER_TIER * ((offer_tier(a) < worst_tier) + (offer_tier(b) < worst_tier)) +
           PER_LINK * half_links(a, b) +
           PER_PCI_STEP * (PCI_SYS - pci_distance(profile, a->card, b->card)) +
           SAME_NODE * (node && json_object_equal(node, doc_get(b->card, "numa_node")));
}

/* Grows a group from `seed`, by the closest each time. Returns the closeness of all its pairs. */
static int64_t grow(struct pick_set *set, size_t seed)
{
    int64_t *pull = memset(set->pull, 0, set->count * sizeof *pull), total = 0;

    for (size_t newest = seed, size = 0; size < set->wanted; size++) {
        const int64_t *row = set->closeness + newest * set->count;

        total += pull[newest];
        pull[newest] = -1;
        for (size_t i = 0; i < set->count; i++) {
            pull[i] += pull[i] < 0 ? 0 : row[i];
            newest = pull[i] > pull[newest] ? i : newest;
        }
    }
    return total;
}

static void mark_best_grown(struct pick_set *set)
{
    int64_t best = -1;
    size_t best_seed = 0;

    for (size_t seed = 0; seed < set->count; seed++) {
        int64_t total = grow(set, seed);

        best_seed = total > best ? seed : best_seed;
        best = MAX(best, total);
    }
    grow(set, best_seed);
}

/* The best offer is the highest bit, so of equally close groups the one with it is found first. */
static void mark_best_of_all(struct pick_set *set)
{
    size_t last = set->count - 1;
    int64_t best = -1;

    for (unsigned group = (1U << set->count) - 1; group; group--) {
        int64_t total = 0;

        if ((size_t)__builtin_popcount(group) != set->wanted)
            continue;
        for (size_t a = 0; a <= last; a++)
            for (size_t b = 0; group >> (last - a) & 1 && b < a; b++)
                total += group >> (last - b) & 1 ? set->closeness[a * set->count + b] : 0;
        for (size_t a = 0; total > best && a <= last; a++)
            set->pull[a] = -(int64_t)(group >> (last - a) & 1);
        best = MAX(best, total);
    }
}

/* A process can use only one instance of a GPU instance, so each further one goes to the end. */
static void put_siblings_last(const struct offer **offers, size_t count)
{
    for (size_t i = 0, end = count; i < end; i++) {
        const struct offer *offer = offers[i];
        bool is_further = false;

        for (size_t j = 0; offer->instance && j < i; j++)
            is_further |= offers[j]->card == offer->card &&
                          parts_share_memory(offer->device, offers[j]->device);
        if (!is_further)
            continue;
        memmove(offers + i, offers + i + 1, (count - i - 1) * sizeof(struct offer *));
        offers[count - 1] = offer;
        end--;
        i--;
    }
}

int pick_group(json_object *profile, const struct offer **offers, size_t count, size_t wanted)
{
    cleanup(pick_set_clear) struct pick_set set = { .wanted = wanted };

    put_siblings_last(offers, count);
    const struct offer *last = offers[wanted - 1];

    for (size_t i = 0; i < count; i++)
        if (i < wanted || (wanted > 1 && !is_outclassed(offers[i], last)))
            offers[set.count++] = offers[i];
    if (set.count <= wanted)
        return 0;

    set.closeness = calloc(set.count * set.count, sizeof *set.closeness);
    set.pull = calloc(set.count, sizeof *set.pull);
    if (!set.closeness || !set.pull)
        return -ENOMEM;
    for (size_t a = 0; a < set.count; a++)
        for (size_t b = 0; b < a; b++)
            set.closeness[a * set.count + b] = set.closeness[b * set.count + a] =
                closeness(profile, offers[a], offers[b], offer_tier(last));
    (set.count <= FEW_DEVICES ? mark_best_of_all : mark_best_grown)(&set);

    for (size_t i = 0, kept = 0; i < set.count; i++)
        if (set.pull[i] < 0)
            offers[kept++] = offers[i];
    return 0;
}
