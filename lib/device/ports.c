#include "device/ports.h"

#include "util/number.h"

#define NETDEV_FILE(port, name) TEXT("/sys/class/net/%s/%s", doc_string(port, "netdev"), name)

/* A card that refuses a counter logs an error each time, so the refusal is passed on. */
static int read_counter(struct root *root, const char *path, const char *key, json_object *last,
                        json_object *port)
{
    const char *refused = TEXT("%s_refused", key);
    int64_t count = 0;
    int r = doc_bool(last, refused) ? -EINVAL
            : port_is_active(port)  ? root_read_int(root, path, &count)
                                    : -ENOENT;

    if (r == 0)
        return doc_set_int(port, key, count);
    return r == -ENOENT ? 0 : doc_set_bool(port, refused, true);
}

/* On Ethernet the kernel counts the losses itself, which costs the card nothing. */
static int read_counters(struct root *root, const char *folder, json_object *last,
                         json_object *port)
{
    const char *losses = doc_get(port, "netdev") ? NETDEV_FILE(port, "carrier_down_count")
                                                 : TEXT("%s/counters/link_downed", folder);

    return read_counter(root, losses, "link_downed", last, port)
               ?: read_counter(root, TEXT("%s/counters/symbol_error", folder), "symbol_error", last,
                               port);
}

/* A port that is down may have no address to name its interface by. */
static int read_netdev(struct root *root, const char *folder, json_object *last, json_object *port)
{
    char name[32];

    if (!root_line_is(root, TEXT("%s/link_layer", folder), "Ethernet"))
        return 0;
    if (ROOT_READ_LINE(root, TEXT("%s/gid_attrs/ndevs/0", folder), name) == 0)
        return doc_set_string(port, "netdev", name);

    cleanup(strv_clear) struct strv names =
        root_list(root, TEXT("%s/../../device/net", folder), "");
    return doc_set_known_string(port, "netdev",
                                names.count == 1 ? names.items[0] : doc_string(last, "netdev"));
}

/*
 * The RDMA core logs a warning at each query of a port whose interface has no speed: one that is
 * down, or is below a software device. So such a port is asked again only once its interface
 * differs.
 */
static bool is_unchanged(struct root *root, const struct device *nic, json_object *last,
                         json_object *port)
{
    char state[32];

    if (!doc_get(last, "state") || !doc_get(port, "netdev") ||
        ROOT_READ_LINE(root, NETDEV_FILE(port, "operstate"), state) < 0)
        return false;
    return endswith(state, "down") ? !port_is_active(last)
                                   : port_is_active(last) && !nic->bus_id[0];
}

/* "4: ACTIVE", and "2.5 Gb/sec (1X SDR)", which means nothing while the port is down. */
static int read_state(struct root *root, const char *folder, json_object *port)
{
    char line[64], *number, *word, *cursor = line;
    int64_t bits = 0;

    if (ROOT_READ_LINE(root, TEXT("%s/state", folder), line) < 0 ||
        !text_split(line, ':', &number, &word))
        return 0;

    int r = doc_set_known_string(port, "state", text_lower(word));
    if (port_is_active(port) && ROOT_READ_LINE(root, TEXT("%s/rate", folder), line) == 0)
        parse_size(TEXT("%sG", text_next_word(&cursor) ?: ""), &bits);
    return r ?: doc_set_known_int(port, "rate_mbps", bits / 1000000);
}

static int read_again(struct root *root, const struct device *nic, const char *folder,
                      json_object *last, json_object *port)
{
    int r = read_netdev(root, folder, last, port);

    if (is_unchanged(root, nic, last, port)) {
        r = r ?: doc_set_string(port, "state", doc_string(last, "state"));
        r = r ?: doc_set_known_int(port, "rate_mbps", doc_int(last, "rate_mbps"));
    } else {
        r = r ?: read_state(root, folder, port);
    }
    return r < 0 || !nic->for_jobs ? r : read_counters(root, folder, last, port);
}

json_object *ports_read(struct root *root, const struct device *nic, json_object *last)
{
    cleanup(doc_freep) json_object *ports = json_object_new_array();
    int r = 0;

    for (size_t i = 0; r == 0 && i < MOST_PORTS; i++) {
        const char *folder = TEXT(RDMA_FOLDER "/%s/ports/%zu", nic->name, i + 1);

        if (!root_exists(root, folder))
            break;

        json_object *port = json_object_new_object();
        r = doc_append(ports, port) ?: doc_set_int(port, "number", (int64_t)i + 1);
        if (r == 0)
            r = last ? read_again(root, nic, folder, doc_at(last, i), port)
                     : read_state(root, folder, port);
    }
    return r < 0 ? NULL : steal(ports);
}
