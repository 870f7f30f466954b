/* Where a model of the size that is needed has room, among the devices that the build runs on. */
#include "client/advice/advising.h"
#include "model/classify.h"
#include "model/instances.h"
#include "model/metrics.h"
#include "util/number.h"

#define NAME_OF(offer) TEXT("%.128s", doc_string((offer)->device, "name"))

/* Negative if it is unknown. */
typedef int64_t measure_function(const struct advising *advising, const struct offer *offer);

static int choose(struct advising *advising, const struct offer *offer)
{
    advising->first = advising->first ?: offer;
    return doc_append(advising->chosen, json_object_get(offer->device));
}

static const struct offer *find_with(const struct advising *advising, measure_function *measure,
                                     int64_t bytes)
{
    OFFER_FOREACH (offer, &advising->offers)
        if (advice_covers(advising, offer) && (!bytes || measure(advising, offer) >= bytes))
            return offer;
    return NULL;
}

static bool has_own_memory(const struct offer *offer)
{
    return !doc_is(offer->device, "mem_kind", "shared") && !accelerator_is_small_gpu(offer->device);
}

/* One process gets one MIG instance. */
static int64_t share_of(const struct advising *advising, measure_function *measure,
                        const struct offer *offer)
{
    int64_t bytes = advice_covers(advising, offer) && has_own_memory(offer) &&
                            !doc_bool(offer->device, "mig_enabled")
                        ? measure(advising, offer)
                        : 0;

    return MIN(MAX(bytes, 0), MOST_BYTES);
}

static int64_t total_of(const struct advising *advising, measure_function *measure)
{
    int64_t total = 0;

    OFFER_FOREACH (offer, &advising->offers)
        total += share_of(advising, measure, offer);
    return total;
}

/* Chooses the best devices until they have the need together, or all. Returns how many. */
static int split(struct advising *advising, measure_function *measure, char shares[TEXT_SIZE])
{
    int64_t total = 0;
    int count = 0;

    OFFER_FOREACH (offer, &advising->offers) {
        int64_t share = total < advising->need_bytes ? share_of(advising, measure, offer) : 0;

        if (share && choose(advising, offer) < 0)
            return -ENOMEM;
        if (share)
            text_append(shares, TEXT_SIZE, ",", TEXT("%.1f", (double)share / 1e9));
        count += share > 0;
        total += share;
    }
    return count;
}

/* What has room in RAM anyway gains only from memory that the device has besides. */
static int64_t room_with_ram(const struct advising *advising, const struct offer *offer)
{
    int64_t room = memory_room(advising, offer);

    return has_own_memory(offer) && room > 0 && advising->ram.bytes > 0
               ? MIN(room, MOST_BYTES) + advising->ram.bytes
               : -1;
}

static void explain_lack(const struct advising *advising, char *why, size_t size)
{
    const struct offer *roomiest = NULL;

    OFFER_FOREACH (offer, &advising->offers)
        if (advice_covers(advising, offer) &&
            (!roomiest || memory_room(advising, offer) > memory_room(advising, roomiest)))
            roomiest = offer;
    text_append(why, size, "",
                TEXT("RAM has %s (%s)",
                     advising->ram.bytes < 0 ? "no known room" : FORMAT_SIZE(advising->ram.bytes),
                     advising->ram.why));
    if (roomiest)
        text_append(why, size, ", and ",
                    TEXT("%s has %s", NAME_OF(roomiest),
                         memory_room(advising, roomiest) < 0
                             ? "an unknown size"
                             : FORMAT_SIZE(memory_room(advising, roomiest))));
}

static int conclude(struct advising *advising, enum fit fit, const struct offer *offer,
                    const char *why)
{
    advising->fit = fit;
    TEXT_COPY(advising->fit_why, why);
    if (fit >= FIT_CPU)
        explain_lack(advising, advising->fit_why, sizeof advising->fit_why);
    return offer ? choose(advising, offer) : 0;
}

/* vLLM's tensor parallelism has to divide the model's heads, which a power of two mostly does. */
static int fit_split(struct advising *advising, enum fit fit, measure_function *measure,
                     const char *when)
{
    char shares[TEXT_SIZE] = "";
    int count = split(advising, measure, shares);

    const char *kind = count & (count - 1) ? "pipeline" : "tensor";
    if (count < 0)
        return count;
    return conclude(advising, fit, NULL,
                    TEXT("%d devices together have room%s: with env set, pass --tensor-split %s "
                         "to llama.cpp, or --%s-parallel-size %d to vLLM",
                         count, when, shares, kind, count));
}

/* With a NULL `offer`, what the devices hold is split among them. */
static int fit_offload(struct advising *advising, const struct offer *offer)
{
    int64_t need = advising->need_bytes,
            room = offer ? memory_room(advising, offer) : total_of(advising, memory_room);
    char shares[TEXT_SIZE] = "";
    int count = offer ? 1 : split(advising, memory_room, shares);

    return MIN(count, 0)
               ?: conclude(
                      advising, FIT_OFFLOAD, offer,
                      TEXT("%s room for %s, so offload %s to RAM: give llama.cpp's --n-gpu-layers "
                           "%d%% of the layers%s%s, or pass --cpu-offload-gb %lld to vLLM",
                           offer ? TEXT("%s has", NAME_OF(offer)) : TEXT("%d devices have", count),
                           FORMAT_SIZE(room), FORMAT_SIZE(need - room),
                           (int)(100.0 * (double)room / (double)need),
                           offer ? "" : " and --tensor-split ", shares,
                           ((need - room) / MAX(count, 1) + GIB - 1) / GIB));
}

static int fit_beyond_one_device(struct advising *advising)
{
    int64_t need = advising->need_bytes, room = total_of(advising, memory_room);
    const struct offer *offer = find_with(advising, room_with_ram, need);

    if (room >= need)
        return fit_split(advising, FIT_SPLIT, memory_room, "");
    if (offer || (room > 0 && room + MAX(advising->ram.bytes, 0) >= need))
        return fit_offload(advising, offer && memory_room(advising, offer) >= room ? offer : NULL);
    if (advising->ram.bytes >= need)
        return conclude(advising, FIT_CPU, NULL, TEXT("%s fits on no device: ", FORMAT_SIZE(need)));
    if (total_of(advising, memory_most) >= need)
        return fit_split(advising, FIT_BUSY, memory_most, " once others finish");
    return conclude(advising, FIT_NONE, NULL, TEXT("nothing has room for %s: ", FORMAT_SIZE(need)));
}

int advise_fit(struct advising *advising)
{
    int64_t need = advising->need_bytes;
    const struct offer *offer = find_with(advising, memory_room, need);

    if (!(advising->chosen = json_object_new_array()))
        return -ENOMEM;
    if (!need)
        return offer ? choose(advising, offer) : 0;
    if (offer)
        return conclude(
            advising, FIT_WHOLE, offer,
            TEXT("%s has %s free", NAME_OF(offer), FORMAT_SIZE(memory_room(advising, offer))));
    if ((offer = find_with(advising, memory_most, need)))
        return conclude(advising, FIT_BUSY, offer,
                        TEXT("%s has %s, but only %s is free; wait for it with: hwprobectl run "
                             "--wait --mem %" PRId64 "M -- COMMAND",
                             NAME_OF(offer), FORMAT_SIZE(memory_most(advising, offer)),
                             FORMAT_SIZE(MAX(memory_room(advising, offer), 0)),
                             (need + 999999) / 1000000));
    return fit_beyond_one_device(advising);
}
