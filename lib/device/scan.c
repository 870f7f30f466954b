#include "device/scan.h"

#include "device/drivers.h"
#include "device/names.h"
#include "device/nodes.h"
#include "device/pci.h"
#include "device/plain.h"
#include "device/soc.h"
#include "probe/accel/answers.h"
#include "probe/accel/state.h"
#include "probe/accel/verdict.h"
#include "probe/accel/wedged.h"

#define DEVICE_BUDGET_USEC (5 * USEC_PER_SEC)

static void scan_clear(struct scan *scan)
{
    for (size_t i = 0; i < scan->count; i++)
        device_free(scan->devices[i]);
    free(scan->devices);
    free(scan->class_devices);
    json_object_put(scan->before);
    json_object_put(scan->notes);
    json_object_put(scan->answers);
}

static void mark_ignored(struct scan *scan)
{
    SCAN_FOREACH (device, scan) {
        const char *names[] = { device->id, device->bus_id, device->vendor,
                                TEXT("%04x:%04x", device->vendor_id, device->device_id), NULL };

        device->ignored = probe_ignores(scan->probe, names);
    }
}

static void find(struct scan *scan)
{
    nodes_index(scan);
    pci_find(scan);
    pci_find_unlinked(scan);
    soc_find(scan);
    DRIVER_FOREACH (driver)
        if (driver->find)
            driver->find(scan);

    /* Ignored devices count here, since they still take a node number. */
    for (size_t i = 0; i < scan->count; i++) {
        struct device *device = scan->devices[i];

        for (size_t j = 0; j < scan->count; j++) {
            const struct device *other = scan->devices[j];
            bool is_peer = other->driver == device->driver && other->bound &&
                           streq(other->module, device->module);

            device->peers += is_peer;
            device->ordinal += is_peer && j < i;
        }
    }
    mark_ignored(scan);
}

static bool begin_reading(struct scan *scan, struct device *device)
{
    bool hangs = !probe_begin_step(scan->probe, device->id, DEVICE_BUDGET_USEC);

    /* A scan that does hang is never published, so there is nothing to remember. */
    if (hangs) {
        device->ready = false;
        device_set_cause(device, REASON_NOT_RESPONDING, CAUSE_DRIVER_HANGS, "%s",
                         STATE_EXPLAIN(device, "its driver hangs when asked about it"));
    }
    return !hangs;
}

static void end_reading(struct scan *scan)
{
    probe_begin_step(scan->probe, "", probe_budget_usec(scan->probe));
}

static void ask_tools(struct scan *scan, bool late)
{
    DRIVER_FOREACH (driver) {
        const struct tool *tool = driver->tool;

        if (!tool || !tool->take_late_answer == late || (tool->find && tool->find(scan)))
            continue;
        answers_ask(scan, tool);
        SCAN_FOREACH (device, scan)
            if (tool->take_late_answer && device_answer(device, tool))
                tool->take_late_answer(device, device_answer(device, tool));
    }
}

/* A snapshot has no real UUIDs, but one that stands for each. */
static void take_alias(struct scan *scan, struct device *device)
{
    json_object *alias = doc_find(doc_get(scan->probe->answers, ALIASES_TOPIC), "id", device->id);

    if (!root_is_live(scan->root))
        scan_check(scan, doc_set_known_string(device->extras, "uuid", doc_string(alias, "uuid")));
}

static void describe(struct scan *scan)
{
    /* Of ignored devices too, which a tool would wake along with the others. */
    for (size_t i = 0; i < scan->count; i++)
        device_read_power(scan, scan->devices[i]);
    SCAN_FOREACH (device, scan) {
        state_recall(scan, device);
        wedged_judge(scan, device);
        if (begin_reading(scan, device))
            pci_read_state(scan, device);
        diagnose_driver(scan, device);
    }
    end_reading(scan);

    /* Tools come before nodes, because a vendor's library may be what makes them. */
    ask_tools(scan, false);
    mark_ignored(scan);
    SCAN_FOREACH (device, scan) {
        if (begin_reading(scan, device))
            (device->driver->describe ?: describe_plain)(scan, device);
        diagnose_nodes(scan, device);
        state_save(scan, device);
        take_alias(scan, device);
    }
    end_reading(scan);
    ask_tools(scan, true);
    names_fill(scan);
}

int scan_accelerators(struct probe *probe, json_object *facts)
{
    cleanup(doc_freep) json_object *list = json_object_new_array();
    cleanup(scan_clear) struct scan scan = {
        .probe = probe,
        .root = probe->root,
        .facts = facts,
        .answers = json_object_new_object(),
        .before = json_object_new_object(),
        .notes = json_object_new_object(),
        .wsl = startswith(doc_string(facts, "host_os"), "wsl"),
    };
    int r = doc_set(scan.answers, STATE_TOPIC, json_object_new_array());

    DOC_FOREACH (device, doc_get(probe->previous, "accelerators"))
        keep_error(&r, doc_set(scan.before, doc_string(device, "id"), json_object_get(device)));
    find(&scan);
    describe(&scan);
    SCAN_FOREACH (device, &scan) {
        /* Its files went one by one as we read them, so what we have of it is not the truth. */
        if (device->path[0] && !root_exists(scan.root, device->path))
            return -EAGAIN;
        keep_error(&r, doc_append(list, device_to_json(&scan, device)));
    }

    doc_replace(&probe->answers, steal(scan.answers));
    return keep_error(&r, doc_set(facts, "accelerators", steal(list)));
}
