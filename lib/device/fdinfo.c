#include "device/fdinfo.h"

#include "util/number.h"
#include "util/text.h"

#define MOST_BYTES (64 * KIB * GIB)

/* Ways to give a region's use, best first. A driver may have several, for the same bytes. */
static const char *const memory_prefixes[] = { "drm-resident-", "drm-memory-", "drm-total-" };

struct sums {
    int64_t card, total;
    bool given;
};

/* -1 if it is no number, or has a unit that is not known. */
static int64_t amount(char *value)
{
    const char *digits = text_next_word(&value) ?: "", *unit = text_next_word(&value) ?: "ns";
    int64_t factor = streq(unit, "KiB") ? KIB : streq(unit, "MiB") ? MIB : streq(unit, "ns");
    int64_t number;

    if (!factor || parse_int(digits, &number) < 0 || number < 0 || number > INT64_MAX / factor)
        return -1;
    return number * factor;
}

static struct engine *engine_named(struct client *client, const char *name, struct engine *spare)
{
    struct engine new = { .nsec = -1, .cycles = -1, .total_cycles = -1, .capacity = 1 };

    TEXT_COPY(new.name, name);
    for (size_t i = 0; i < client->n_engines; i++)
        if (streq(client->engines[i].name, new.name))
            return &client->engines[i];
    if (client->n_engines == MOST_ENGINES)
        return spare;
    client->engines[client->n_engines] = new;
    return &client->engines[client->n_engines++];
}

/* The longer prefixes come first. */
static bool take_engine(struct client *client, const char *key, int64_t number)
{
    struct engine spare;
    const char *name;

    if ((name = startswith(key, "drm-engine-capacity-")))
        engine_named(client, name, &spare)->capacity = MAX(number, 1);
    else if ((name = startswith(key, "drm-engine-")))
        engine_named(client, name, &spare)->nsec = number;
    else if ((name = startswith(key, "drm-total-cycles-")))
        engine_named(client, name, &spare)->total_cycles = number;
    else if ((name = startswith(key, "drm-cycles-")))
        engine_named(client, name, &spare)->cycles = number;
    return name;
}

static void take_memory(struct sums *sums, const char *key, int64_t bytes)
{
    FOREACH (prefix, memory_prefixes) {
        const char *region = startswith(key, *prefix);
        struct sums *sum = &sums[prefix - memory_prefixes];

        /* Pages in "cpu" are not mapped for the device. */
        if (!region || streq(region, "cpu") || bytes < 0 || bytes > MOST_BYTES - sum->total)
            continue;
        sum->given = true;
        sum->total += bytes;
        if (startswith(region, "vram") || startswith(region, "local"))
            sum->card += bytes;
    }
}

bool fdinfo_parse(char *text, struct client *ret_client)
{
    struct client client = { .id = -1, .card_bytes = -1, .total_bytes = -1 };
    struct sums sums[ELEMENTS(memory_prefixes)] = { 0 };

    for (char *line, *key, *value; (line = text_next_line(&text));) {
        if (!startswith(line, "drm-") || !text_split(line, ':', &key, &value))
            continue;
        if (streq(key, "drm-pdev")) {
            TEXT_COPY(client.bus_id, value);
            continue;
        }

        int64_t number = amount(value);
        if (streq(key, "drm-client-id"))
            client.id = number;
        else if (!take_engine(&client, key, number))
            take_memory(sums, key, number);
    }
    FOREACH (sum, sums) {
        if (sum->given && client.total_bytes < 0) {
            client.card_bytes = sum->card;
            client.total_bytes = sum->total;
        }
    }
    if (client.id >= 0)
        *ret_client = client;
    return client.id >= 0;
}

double fdinfo_engine_share(struct engine *engine, const struct client *before, uint64_t usec)
{
    /* An engine may be left out until the client first uses it. */
    struct engine old = { .cycles = -1, .total_cycles = -1 };

    for (size_t i = 0; i < before->n_engines; i++)
        if (streq(before->engines[i].name, engine->name))
            old = before->engines[i];

    if (engine->nsec >= 0 && old.nsec >= 0 && usec) {
        engine->nsec = MAX(engine->nsec, old.nsec);
        return (double)(engine->nsec - old.nsec) / 1000 / (double)usec / (double)engine->capacity;
    }
    if (engine->cycles < 0 || old.cycles < 0 || old.total_cycles < 0 ||
        engine->total_cycles <= old.total_cycles)
        return -1;
    engine->cycles = MAX(engine->cycles, old.cycles);
    return (double)(engine->cycles - old.cycles) /
           (double)(engine->total_cycles - old.total_cycles) / (double)engine->capacity;
}
