#include "device/ports.h"

#include "util/number.h"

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
    char netdev[32];
    bool has_netdev = root_line_is(root, TEXT("%s/link_layer", folder), "Ethernet") &&
                      ROOT_READ_LINE(root, TEXT("%s/gid_attrs/ndevs/0", folder), netdev) == 0;

    return read_counter(root,
                        has_netdev ? TEXT("/sys/class/net/%s/carrier_down_count", netdev)
                                   : TEXT("%s/counters/link_downed", folder),
                        "link_downed", last, port)
               ?: read_counter(root, TEXT("%s/counters/symbol_error", folder), "symbol_error", last,
                               port);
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

json_object *ports_read(struct root *root, const struct device *nic, json_object *last)
{
    cleanup(doc_freep) json_object *ports = json_object_new_array();
    int r = 0;

    for (size_t i = 0; r == 0 && i < MOST_PORTS; i++) {
        const char *folder = TEXT(RDMA_FOLDER "/%s/ports/%zu", nic->name, i + 1);

        if (!root_exists(root, folder))
            break;

        json_object *port = json_object_new_object();
        r = doc_append(ports, port) ?: doc_set_int(port, "number", (int64_t)i + 1) ?: read_state(root, folder, port);
        if (r == 0 && last && nic->for_jobs)
            r = read_counters(root, folder, doc_at(last, i), port);
    }
    return r < 0 ? NULL : steal(ports);
}
