#include "cli/record/usage.h"

#include "model/thermal.h"
#include "runtimes/visible.h"
#include "util/text.h"

/* ROCm opens every card that it sees, and puts a few pages on each. */
#define LEAST_JOB_BYTES (8 * MIB)

/* More than an idle card drifts by. */
#define LEAST_RISE_BYTES (64 * MIB)
enum { LEAST_RISE_PERCENT = 20 };

/* Made if there is none. NULL without memory. */
static struct usage *usage_for(struct usages *all, const char *id)
{
    USAGE_FOREACH (usage, all)
        if (streq(usage->id, id))
            return usage;
    if (array_grow(&all->items, all->count, sizeof *all->items) < 0)
        return NULL;

    struct usage *usage = &all->items[all->count++];
    *usage = (struct usage){ .own_bytes = -1, .used_bytes = -1, .counted_mj = -1 };
    TEXT_COPY(usage->id, id);
    return usage;
}

static void hold_latest(struct usage *usage, uint64_t usec)
{
    json_object *reading = usage->latest;

    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
        if (doc_lists(reading, "throttled", throttle_names[cause]))
            usage->cause_usec[cause] += usec;
    if (usage->is_hot || doc_length(doc_get(reading, "throttled")))
        usage->slowed_usec += usec;
    if (doc_get(reading, "busy_percent") || doc_bool(reading, "asleep") ||
        doc_bool(reading, "resting"))
        usage->busy_usec += usec;
    if (doc_get(reading, "power_mw"))
        usage->power_usec += usec;
    usage->busy_sum += (double)doc_int(reading, "busy_percent") * (double)usec;
    usage->power_sum += (double)doc_int(reading, "power_mw") * (double)usec;
    usage->is_hot = false;
    doc_replace(&usage->latest, NULL);
}

/* A sample holds until the next. Only the time while the command ran counts. */
static void advance(struct usages *all, uint64_t usec)
{
    uint64_t from = MAX(all->sample_usec, all->command->start_usec);
    uint64_t to = MIN(usec, all->command->end_usec ?: UINT64_MAX);

    USAGE_FOREACH (usage, all)
        hold_latest(usage, MAX(to, from) - from);
    all->sample_usec = MAX(all->sample_usec, usec);
}

/* Returns whether any of them could be told to be the job's or another's. */
static bool add_processes(const struct usages *all, struct usage *usage, json_object *reading)
{
    int64_t own_bytes = -1;
    bool knows_one = false;

    DOC_FOREACH (process, doc_get(reading, "processes")) {
        bool is_own = processes_include(all->processes, doc_int(process, "pid"));

        /* Inside a container a driver may give the host's pids, which have no command here. */
        if (!is_own && !doc_get(process, "command"))
            continue;
        knows_one = true;
        if (!doc_get(reading, "process_count") && doc_get(process, "mem_bytes") &&
            doc_int(process, "mem_bytes") < LEAST_JOB_BYTES && !doc_int(process, "busy_percent"))
            continue;
        usage->has_own |= is_own;
        usage->has_others |= !is_own;
        usage->is_taken |=
            !is_own && (doc_int(process, "busy_percent") >= 50 ||
                        doc_int(process, "mem_bytes") > doc_int(usage->device, "mem_bytes") / 10);
        if (is_own && doc_get(process, "mem_bytes"))
            own_bytes = MAX(own_bytes, 0) + doc_int(process, "mem_bytes");
    }
    usage->own_bytes = MAX(usage->own_bytes, own_bytes);
    return knows_one;
}

static bool is_given(const struct usages *all, json_object *record)
{
    return strv_contains(&all->processes->given, record_id(record));
}

/* That of the instances which the job was given, or else the whole card's. -1 if unknown. */
static int64_t used_bytes(const struct usages *all, json_object *device, json_object *reading)
{
    int64_t sum = -1;

    DOC_FOREACH (instance, doc_get(device, "instances"))
        DOC_FOREACH (part, is_given(all, instance) ? doc_get(reading, "instances") : NULL)
            if (doc_int(part, "index") == doc_int(instance, "index") &&
                doc_get(part, "mem_used_bytes"))
                sum = MAX(sum, 0) + doc_int(part, "mem_used_bytes");
    return sum < 0 && doc_get(reading, "mem_used_bytes") ? doc_int(reading, "mem_used_bytes") : sum;
}

static int64_t rise(const struct usage *usage, const char *key)
{
    return doc_int(usage->latest, key) - doc_int(usage->first, key);
}

static void add_reading(const struct usages *all, struct usage *usage, json_object *reading)
{
    int64_t counter_mj = doc_int(reading, "energy_mj");

    usage->first = usage->first ?: json_object_get(reading);
    usage->latest = json_object_get(reading);
    usage->knows_causes |= doc_get(reading, "throttled") != NULL;
    usage->used_bytes = MAX(usage->used_bytes, used_bytes(all, usage->device, reading));
    if (!add_processes(all, usage, reading))
        usage->has_risen |= rise(usage, "mem_used_bytes") >= LEAST_RISE_BYTES ||
                            rise(usage, "busy_percent") >= LEAST_RISE_PERCENT;

    /* After a reset it counts from 0 again. */
    if (counter_mj && usage->counter_mj)
        usage->counted_mj = MAX(usage->counted_mj, 0) + counter_mj -
                            (counter_mj >= usage->counter_mj ? usage->counter_mj : 0);
    usage->counter_mj = counter_mj ?: usage->counter_mj;
}

static void add_sensor(struct usage *usage, json_object *sensor)
{
    int64_t temperature = doc_int(sensor, "temp_mc");

    usage->knows_heat |= !doc_is(sensor, "state", "unknown");
    usage->is_hot |= thermal_state_parse(doc_string(sensor, "state")) >= THERMAL_HOT;
    if (temperature && (!usage->peak_mc || temperature > usage->peak_mc)) {
        usage->peak_mc = temperature;
        TEXT_COPY(usage->peak_sensor, usage->id[0] ? usage->id : record_id(sensor));
    }
}

void usages_add_sample(struct usages *all, json_object *sample)
{
    struct usage *usage;

    advance(all, (uint64_t)doc_int(sample, "monotonic_usec"));
    DOC_FOREACH (device, profile_devices(doc_get(sample, "profile"))) {
        if (!(usage = usage_for(all, record_id(device))))
            return;
        doc_replace(&usage->device, json_object_get(device));
        usage->was_usable |= accelerator_is_usable(device);
        add_reading(all, usage, records_match(doc_get(sample, "readings"), device));
    }
    DOC_FOREACH (sensor, doc_get(sample, "sensors"))
        if ((usage = usage_for(all, doc_string(sensor, "accelerator"))))
            add_sensor(usage, sensor);
}

static bool was_given(const struct usages *all, const struct usage *usage)
{
    DOC_FOREACH (instance, doc_get(usage->device, "instances"))
        if (is_given(all, instance))
            return true;
    if (all->processes->given.count)
        return is_given(all, usage->device);

    /* Slurm keeps a job from the other cards, by a variable or by its cgroup. */
    return (getenv("SLURM_STEP_GPUS") || getenv("SLURM_JOB_GPUS")) && !usage->is_hidden &&
           usage->was_usable && !accelerator_is_kind(usage->device, "gpu_integrated");
}

void usages_finish(struct usages *all, json_object *view)
{
    bool knows_one = false;

    advance(all, all->command->end_usec);
    USAGE_FOREACH (usage, all) {
        json_object *seen = doc_find(profile_devices(view), "id", usage->id);

        usage->is_hidden = text_has_word("hidden_by_variable blocked_by_cgroup permission_denied "
                                         "node_missing",
                                         doc_string(seen, "reason_code"));
        usage->evidence = usage->has_own                          ? "process"
                          : was_given(all, usage)                 ? "given"
                          : usage->has_risen && !usage->is_hidden ? "totals"
                                                                  : NULL;
        knows_one |= usage->evidence && !streq(usage->evidence, "totals");
    }
    /* Totals may be anybody's, so they count only if nothing better is known. */
    USAGE_FOREACH (usage, all)
        if (knows_one && streq(usage->evidence, "totals"))
            usage->evidence = NULL;
    USAGE_FOREACH (usage, all)
        knows_one |= usage->evidence != NULL;

    /* A variable may list more than the job needs, so it comes last. */
    USAGE_FOREACH (usage, all)
        if (!knows_one && visibles_are_narrowed() && !usage->is_hidden && !usage->is_taken &&
            text_has_word("cuda rocm", accelerator_main_api(usage->device) ?: ""))
            usage->evidence = "given";
}

void usages_clear(struct usages *all)
{
    USAGE_FOREACH (usage, all) {
        json_object_put(usage->device);
        json_object_put(usage->first);
        json_object_put(usage->latest);
    }
    free(all->items);
}

static int set_unless_negative(json_object *record, const char *key, double value)
{
    return value < 0 ? 0 : doc_set_int(record, key, (int64_t)(value + 0.5));
}

json_object *usage_to_record(const struct usage *usage)
{
    cleanup(doc_freep) json_object *record = json_object_new_object();
    cleanup(doc_freep) json_object *throttled = json_object_new_object();
    int64_t peak_bytes = usage->own_bytes < 0 ? usage->used_bytes : usage->own_bytes;
    int r = 0;

    for (enum throttle cause = 0; cause < THROTTLE_COUNT; cause++)
        if (usage->cause_usec[cause])
            keep_error(&r,
                       doc_set(throttled, throttle_names[cause],
                               new_thousandths((int64_t)(usage->cause_usec[cause] + 999) / 1000)));

    r = r ?: doc_set_string(record, "id", usage->id)
          ?: doc_set_string(record, "evidence", usage->evidence)
          ?: doc_set_bool(record, "shared", usage->has_others)
          ?: set_unless_negative(record, "peak_mem_bytes",
                                 (double)peak_bytes)
          ?: set_unless_negative(record, "mean_busy_percent",
                                 usage->busy_usec ? usage->busy_sum / (double)usage->busy_usec : -1)
          ?: set_unless_negative(record, "energy_mj",
                                 usage->counted_mj < 0 && usage->power_usec
                                     ? usage->power_sum / USEC_PER_SEC
                                     : (double)usage->counted_mj)
          ?: doc_set_known_int(record, "peak_temp_mc", usage->peak_mc)
          ?: usage->knows_causes ? doc_set(record, "throttled_seconds", steal(throttled)) : 0;
    return r < 0 ? NULL : steal(record);
}
