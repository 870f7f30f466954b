#include "client/turns/occupancy.h"

#include "host/process.h"
#include "model/classify.h"
#include "model/health.h"
#include "model/instances.h"
#include "model/metrics.h"
#include "util/text.h"

/* Others take a device with a tenth of its memory, or half of its time. */
enum { TAKING_SHARE = 10, TAKING_PERCENT = 50 };

/* A game or a Vulkan build, which only draws, is a job from a quarter of a desktop's card. */
enum { DRAWING_SHARE = 4 };

/* Compositors and browsers, as /proc/PID/comm cuts their names. Several use CUDA too. */
#define DESKTOP_PROGRAMS                                                                           \
    "X Xorg Xwayland Xvnc gnome-shell gnome-remote-de kwin_wayland kwin_x11 plasmashell cinnamon " \
    "mutter xfwm4 picom sway Hyprland weston wayfire labwc niri cosmic-comp gamescope "            \
    "gamescope-wl firefox firefox-bin firefox-esr chrome chromium chromium-browse brave msedge "   \
    "vivaldi-bin opera code electron steamwebhelper"

bool process_is_job(json_object *process, json_object *device, bool drives_display)
{
    if (text_has_word(DESKTOP_PROGRAMS, doc_string(process, "command")))
        return false;
    if (doc_get(process, "compute") ? doc_bool(process, "compute") : !drives_display)
        return true;
    return doc_int(process, "mem_bytes") > accelerator_memory(device) / DRAWING_SHARE;
}

static bool is_taking(json_object *device, int64_t bytes, int64_t percent)
{
    int64_t size = accelerator_memory(device);

    return (size > 0 && bytes >= size / TAKING_SHARE) || percent >= TAKING_PERCENT;
}

/* A card's load is not that of one partition. NVML's stays up for a second after the last job. */
static int64_t own_load(json_object *device, json_object *reading)
{
    bool is_empty = doc_get(reading, "process_count") && !doc_int(reading, "process_count") &&
                    doc_int(reading, "mem_used_bytes") < accelerator_memory(device) / 100;

    return part_is_instance(device) || is_empty ? 0 : doc_int(reading, "busy_percent");
}

bool occupancy_needs_processes(json_object *device, json_object *reading)
{
    return is_taking(device, doc_int(reading, "mem_used_bytes"), own_load(device, reading));
}

/* Of the processes that can be seen. */
struct occupancy_sums {
    int64_t bytes, claims_bytes, jobs_bytes, percent, jobs_percent;
    int64_t promised_bytes; /* claimed with --mem, and not yet in use */
    int64_t unseen_bytes;   /* claimed by jobs none of whose processes is seen */
    int64_t others_bytes;   /* the most that others used when those claims were made */
    bool has_job_of_unknown_load, has_desktop;
};

static bool is_of_claim(const struct occupancy_facts *facts, json_object *process,
                        const struct entry *claim)
{
    return process_descends_from(facts->processes, doc_int(process, "pid"), claim->pid);
}

static void add_claim(const struct occupancy_facts *facts, const struct entry *claim,
                      struct occupancy_sums *sums)
{
    int64_t used = 0;

    DOC_FOREACH (process, doc_get(facts->reading, "processes"))
        if (is_of_claim(facts, process, claim))
            used += doc_int(process, "mem_bytes");
    sums->claims_bytes += used;
    sums->promised_bytes += MAX(claim->mem_bytes - used, 0);
    if (used)
        return;
    sums->unseen_bytes += claim->mem_bytes ?: MIN(accelerator_memory(facts->device), MOST_BYTES);
    sums->others_bytes = MAX(sums->others_bytes, claim->others_bytes);
}

static void add_process(const struct occupancy_facts *facts, json_object *process,
                        struct occupancy_sums *sums)
{
    sums->bytes += doc_int(process, "mem_bytes");
    sums->percent += doc_int(process, "busy_percent");
    CLAIM_FOREACH (claim, facts->sharing)
        if (is_of_claim(facts, process, claim))
            return;

    if (!process_is_job(process, facts->device, facts->drives_display)) {
        sums->has_desktop = true;
        return;
    }
    sums->jobs_bytes += doc_int(process, "mem_bytes");
    sums->jobs_percent += doc_int(process, "busy_percent");
    sums->has_job_of_unknown_load |= !doc_get(process, "busy_percent");
}

/* A card that gives no reading, as one that sleeps, is taken to be empty. */
static int64_t free_bytes(json_object *device, json_object *reading)
{
    int64_t size = accelerator_memory(device);

    if (!doc_get(reading, "mem_free_bytes"))
        return size > 0 ? size : -1;
    return MIN(doc_int(reading, "mem_free_bytes"), size > 0 ? size : INT64_MAX);
}

struct occupancy occupancy_find(const struct occupancy_facts *facts)
{
    struct occupancy occupancy = { .is_claimed = facts->claims->count };
    int64_t left = free_bytes(facts->device, facts->reading);
    struct occupancy_sums sums = { 0 };

    CLAIM_FOREACH (claim, facts->claims)
        occupancy.is_claimed_whole |= !claim->mem_bytes;
    CLAIM_FOREACH (claim, facts->sharing)
        add_claim(facts, claim, &sums);
    DOC_FOREACH (process, doc_get(facts->reading, "processes"))
        add_process(facts, process, &sums);

    /* What has come into use since a claim was made, by no visible process, is taken to be its. */
    int64_t unowned = MAX(doc_int(facts->reading, "mem_used_bytes") - sums.bytes, 0);
    int64_t credited = MIN(MAX(unowned - sums.others_bytes, 0), sums.unseen_bytes);
    occupancy.others_bytes = unowned - credited;

    /* Where there is a desktop, what cannot be told apart is taken to be the desktop's. */
    bool goes_by_totals = !facts->drives_display && !sums.has_desktop;
    int64_t percent = sums.jobs_percent;
    if (!occupancy.is_claimed && (goes_by_totals || sums.has_job_of_unknown_load))
        percent += MAX(own_load(facts->device, facts->reading) - sums.percent, 0);
    occupancy.has_outsider =
        is_taking(facts->device,
                  sums.jobs_bytes + (facts->drives_display ? 0 : occupancy.others_bytes),
                  percent) ||
        accelerator_is_occupied(facts->device, facts->reading);

    bool is_closed = occupancy.is_claimed_whole ||
                     (occupancy.is_claimed && doc_bool(facts->device, "exclusive"));
    occupancy.room = is_closed  ? 0
                     : left < 0 ? -1
                                : MAX(left - MAX(sums.promised_bytes - credited, 0), 0);
    occupancy.room_later = left < 0 ? -1 : left + sums.claims_bytes + credited;
    return occupancy;
}
