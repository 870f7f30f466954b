#include "monitor/nic_view.h"

static int set_ports(const struct device *nic, json_object *record)
{
    /* A card that has only stalled is as it was last seen. */
    json_object *sampled =
        device_status(nic) == STATUS_LOST || nic->pm.suspended ? NULL : nic->kernel.ports;
    int r = doc_set(record, "ports", json_object_new_array());

    DOC_FOREACH (port, sampled) {
        json_object *copy = doc_append_record(record, "ports");

        r = r ?: doc_set_int(copy, "number", (int64_t)port_index + 1)
                ?: doc_set_known_string(copy, "state", doc_string(port, "state"))
                ?: doc_set_known_int(copy, "rate_mbps", doc_int(port, "rate_mbps"));
    }
    return r;
}

/* Slingshot shows no ports, so such a card counts while it is there. */
static bool can_carry_jobs(json_object *nic)
{
    return doc_get(nic, "bus_id") && (nic_is_active(nic) || doc_is(nic, "kind", "slingshot"));
}

static int set_nearest(json_object *profile, json_object *accelerator)
{
    cleanup(strv_clear) struct strv names = { 0 };
    enum pci_distance least = PCI_SYS;
    int r = 0;

    DOC_FOREACH (nic, profile_nics(profile)) {
        enum pci_distance distance = pci_distance(profile, accelerator, nic);

        if (!can_carry_jobs(nic) || distance > least)
            continue;
        if (distance < least)
            strv_clear(&names);
        least = distance;
        keep_error(&r, strv_add(&names, doc_string(nic, "name")));
    }
    json_object_object_del(accelerator, "nearest_nics");
    return r < 0 || !names.count ? r
                                 : doc_set(accelerator, "nearest_nics", doc_new_strings(&names));
}

int view_nics(const struct devices *devices, json_object *profile)
{
    int r = 0;

    DOC_FOREACH (record, profile_nics(profile)) {
        const struct device *nic = devices_find(devices, record_id(record));

        if (nic)
            keep_error(&r, set_ports(nic, record));
    }
    DOC_FOREACH (accelerator, profile_devices(profile))
        if (doc_get(accelerator, "bus_id") && devices_find(devices, record_id(accelerator)))
            keep_error(&r, set_nearest(profile, accelerator));
    return r;
}
