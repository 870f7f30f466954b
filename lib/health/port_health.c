#include "health/port_health.h"

/* A switch that restarts takes each of its links down once or twice. */
enum { FLAPS = 3, FLAP_MINUTES = 10 };

/* InfiniBand allows one bit in 10^12 to be wrong, which vendors' tools take as this many. */
enum { SYMBOL_ERRORS = 120, SYMBOL_MINUTES = 60 };

struct tally {
    int64_t down, slow; /* a bit for each port */
    int64_t losses, symbol_errors;
    char down_detail[TEXT_SIZE], slow_detail[TEXT_SIZE];
};

/* A counter that was cleared, is stuck at its maximum or was not read has not grown. */
static int64_t take_growth(json_object *port, const char *key, int64_t *last_plus_one)
{
    int64_t before = *last_plus_one;

    if (doc_get(port, key))
        *last_plus_one = MIN(MAX(doc_int(port, key), 0), UINT32_MAX) + 1;
    return before ? MAX(*last_plus_one - before, 0) : 0;
}

/* Of the ports, the worst counts, since one fault can take all of them down together. */
static void count_errors(struct port_health *known, json_object *port, struct tally *tally)
{
    bool is_active = port_is_active(port), was_active = known->is_active;
    int64_t losses = take_growth(port, "link_downed", &known->link_downed);
    int64_t errors = take_growth(port, "symbol_error", &known->symbol_error);

    /* A loss that is seen counts then, and not again when the counter shows it. */
    losses = is_active ? losses - !was_active : was_active;
    tally->losses = MAX(tally->losses, losses);
    /* A link that goes down or trains makes errors of its own. */
    if (is_active && was_active && !losses)
        tally->symbol_errors = MAX(tally->symbol_errors, errors);
    known->is_active = is_active;
}

static void judge_port(struct port_health *known, json_object *port, size_t index,
                       struct tally *tally)
{
    int64_t rate = doc_int(port, "rate_mbps");

    count_errors(known, port, tally);
    if (known->is_active)
        known->best_mbps = MAX(known->best_mbps, MAX(rate, 1));
    if (!known->is_active && known->best_mbps) {
        tally->down |= 1 << index;
        text_append(tally->down_detail, TEXT_SIZE, "; ",
                    TEXT("port %zu is %s", index + 1,
                         port ? doc_string(port, "state") : "not offered by its driver"));
    } else if (rate && rate < known->best_mbps) {
        tally->slow |= 1 << index;
        text_append(tally->slow_detail, TEXT_SIZE, "; ",
                    TEXT("port %zu runs at %g Gb/s, down from %g", index + 1, (double)rate / 1000,
                         (double)known->best_mbps / 1000));
    }
}

static void observe_rate(struct observations *seen, enum finding finding, int64_t count, int limit,
                         int minutes)
{
    observe(seen, finding, OBSERVED_RATE, count, limit, NULL);
    seen->items[finding].minutes = minutes;
}

static bool states_are_known(const struct device *nic)
{
    DOC_FOREACH (port, nic->kernel.ports)
        if (!doc_get(port, "state"))
            return false;
    return nic->kernel.ports && device_status(nic) < STATUS_TIMEOUT;
}

void port_health_check(struct device_health *health, const struct device *nic,
                       struct observations *seen)
{
    bool is_read = nic->has_ports && !nic->pm.suspended;
    struct tally tally = { 0 };

    if (!nic->for_jobs)
        memset(health->ports, 0, sizeof health->ports);
    else if (!seen->began.steady_usec || (is_read && !states_are_known(nic)))
        return;
    for (size_t i = 0; nic->for_jobs && i < MOST_PORTS; i++)
        judge_port(&health->ports[i], is_read ? doc_at(nic->kernel.ports, i) : NULL, i, &tally);
    health->port_losses += tally.losses;
    health->symbol_errors += tally.symbol_errors;

    observe_state(seen, FINDING_PORT_DOWN, tally.down, tally.down_detail);
    observe_state(seen, FINDING_PORT_SLOW, tally.slow, tally.slow_detail);
    observe_rate(seen, FINDING_PORT_FLAPPING, health->port_losses, FLAPS, FLAP_MINUTES);
    observe_rate(seen, FINDING_PORT_ERROR_RATE, health->symbol_errors, SYMBOL_ERRORS,
                 SYMBOL_MINUTES);
}
