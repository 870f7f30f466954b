#include "cli/tuner/cover.h"

#include <search.h>
#include <string.h>

/* Rules that depend on the hardware are in the layer of their own cell, the others in ALWAYS. */
enum { ALWAYS = -1, EVERY_RULE = -2 };
enum { N_CONDITIONS = 4 };

struct rule_key {
    int layer, collective;
    int conditions[N_CONDITIONS];
};

/* Spans of one key never overlap. */
struct span {
    struct rule_key key;
    int line;
    uint64_t first, last;
};

/* Overlapping spans compare as equal, so that a search finds one. */
static int compare(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return memcmp(&a->key, &b->key, sizeof a->key) ?: (a->first > b->last) - (a->last < b->first);
}

static struct span span_of(const struct rule *rule, int layer)
{
    return (struct span){
        { layer, rule->collective, { rule->nodes, rule->ranks, rule->pipe_ops, rule->reg_buff } },
        rule->line,
        rule->min_bytes,
        rule->max_bytes,
    };
}

static int layer_of(const struct rule *rule)
{
    return rule_depends_on_hardware(rule) ? rule->algorithm * N_PROTOCOLS + rule->protocol : ALWAYS;
}

static struct span *find(const struct cover *cover, const struct span *span)
{
    struct span **found = tfind(span, &cover->tree, compare);

    return found ? *found : NULL;
}

void cover_clear(struct cover *cover)
{
    tdestroy(steal(cover->tree), free);
}

static int add_span(struct cover *cover, struct span span)
{
    for (struct span *old; (old = find(cover, &span));) {
        if (old->first <= span.first && old->last >= span.last)
            return 0;
        if (old->first < span.first) {
            span.first = old->last + 1;
        } else if (old->last > span.last) {
            span.last = old->first - 1;
        } else {
            tdelete(old, &cover->tree, compare);
            free(old);
        }
    }

    struct span *copy = malloc(sizeof *copy);
    if (copy)
        *copy = span;
    if (copy && tsearch(copy, &cover->tree, compare))
        return 0;
    free(copy);
    return -ENOMEM;
}

int cover_add(struct cover *cover, const struct rule *rule)
{
    return add_span(cover, span_of(rule, layer_of(rule)))
               ?: add_span(cover, span_of(rule, EVERY_RULE));
}

/* The span that reaches furthest from `size`, among `best` and those as general as the rule or
 * more. */
static const struct span *furthest(const struct cover *cover, const struct rule *rule, int layer,
                                   uint64_t size, const struct span *best)
{
    for (unsigned widened = 0; widened < 1U << N_CONDITIONS; widened++) {
        struct span probe = span_of(rule, layer);
        bool repeat = false;

        probe.first = probe.last = size;
        for (size_t i = 0; i < N_CONDITIONS; i++) {
            if (widened >> i & 1) {
                repeat |= probe.key.conditions[i] == ANY;
                probe.key.conditions[i] = ANY;
            }
        }

        const struct span *span = repeat ? NULL : find(cover, &probe);
        if (span && (!best || span->last > best->last))
            best = span;
    }
    return best;
}

static void blame(struct culprits *culprits, int line)
{
    for (size_t i = 0; i < culprits->count; i++)
        if (culprits->lines[i] == line)
            return;
    if (culprits->count < CULPRITS_NAMED)
        culprits->lines[culprits->count++] = line;
    else
        culprits->more = true;
}

static bool sizes_are_covered(const struct cover *cover, const struct rule *rule, int layer,
                              int other_layer, struct culprits *culprits)
{
    for (uint64_t size = rule->min_bytes;;) {
        const struct span *span = furthest(cover, rule, layer, size, NULL);

        if (other_layer != layer)
            span = furthest(cover, rule, other_layer, size, span);
        if (!span)
            return false;
        blame(culprits, span->line);
        if (span->last >= rule->max_bytes)
            return true;
        size = span->last + 1;
    }
}

/* reg_buff is the one condition with so few values that earlier rules can name them all. */
static bool is_covered(const struct cover *cover, const struct rule *rule, int layer,
                       int other_layer, struct culprits *ret_culprits)
{
    struct culprits culprits = { 0 };
    struct rule part = *rule;

    for (part.reg_buff = 0; part.reg_buff <= 1; part.reg_buff++)
        if ((rule->reg_buff == ANY || rule->reg_buff == part.reg_buff) &&
            !sizes_are_covered(cover, &part, layer, other_layer, &culprits))
            return false;
    *ret_culprits = culprits;
    return true;
}

enum coverage cover_judge(const struct cover *cover, const struct rule *rule,
                          struct culprits *ret_culprits)
{
    if (!is_covered(cover, rule, EVERY_RULE, EVERY_RULE, ret_culprits))
        return COVER_OPEN;
    return is_covered(cover, rule, ALWAYS, layer_of(rule), ret_culprits) ? COVER_HIDDEN
                                                                         : COVER_FALLBACK;
}
