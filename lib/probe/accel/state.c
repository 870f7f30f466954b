#include "probe/accel/state.h"

#include <inttypes.h>

/* sysfs makes the driver link anew at each bind, with a new inode. */
#define BINDING(scan, device)                                                                      \
    TEXT("%s %" PRIu64, (device)->module,                                                          \
         root_identity((scan)->root, DEVICE_FILE(device, "driver")))

void state_recall(struct scan *scan, struct device *device)
{
    DOC_FOREACH (record, doc_get(scan->probe->answers, STATE_TOPIC))
        /* A snapshot's records have no binding. */
        if (doc_is(record, "id", device->id) &&
            (!doc_get(record, "binding") || doc_is(record, "binding", BINDING(scan, device))))
            scan_check(scan,
                       doc_set(device->state, doc_string(record, "witness"), doc_copy(record)));
}

void state_save(struct scan *scan, const struct device *device)
{
    json_object_object_foreach (device->state, witness, record) {
        int r = doc_set_string(record, "id", device->id);

        keep_error(&r, doc_set_string(record, "witness", witness));
        keep_error(&r, doc_set_string(record, "binding", BINDING(scan, device)));
        keep_error(&r, doc_append(doc_get(scan->answers, STATE_TOPIC), json_object_get(record)));
        scan_check(scan, r);
    }
}

static enum standing standing_of(struct scan *scan, const struct device *device,
                                 const char *witness)
{
    json_object *record = doc_get(device->state, witness);

    if (record)
        return doc_bool(record, "lost") ? STANDING_LOST : STANDING_DOUBTED;
    return doc_bool(scan_previous(scan, device), "usable") ? STANDING_WELL : STANDING_UNSEEN;
}

static int note(struct device *device, const struct testimony *testimony, enum standing standing)
{
    json_object *record = json_object_new_object();

    int r = doc_set_bool(record, "lost", standing == STANDING_LOST);
    keep_error(&r, doc_set_string(record, "cause", cause_code(testimony->cause)));
    keep_error(&r, doc_set_string(record, "explanation", testimony->explanation));
    return keep_error(&r, doc_set(device->state, testimony->witness, record));
}

void state_hear(struct scan *scan, struct device *device, struct testimony testimony)
{
    enum standing standing =
        standing_after(standing_of(scan, device, testimony.witness), testimony.evidence);

    if (testimony.evidence == EVIDENCE_ANSWERED)
        json_object_object_del(device->state, testimony.witness);
    else if (testimony.evidence != EVIDENCE_NONE)
        scan_check(scan, note(device, &testimony, standing));
    if (standing != STANDING_LOST)
        return;

    json_object *record = doc_get(device->state, testimony.witness);
    device->ready = false;
    device_set_cause(device, REASON_NOT_RESPONDING, cause_parse(doc_string(record, "cause")), "%s",
                     doc_string(record, "explanation"));
}

const char *state_explain(const struct device *device, const char *seen, char buffer[TEXT_SIZE])
{
    return text_format(
        buffer, TEXT_SIZE,
        "The device has stopped responding: %s. Check its power, cooling and seating, and "
        "reboot. See what happened with: sudo dmesg%s%s",
        seen, device->bus_id[0] ? " | grep " : "", device->bus_id);
}
