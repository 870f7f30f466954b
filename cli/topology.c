#include "cli/topology.h"

#include "cli/cli.h"
#include "device/pci_path.h"

static int add_on_pci(json_object *devices, json_object *records)
{
    int r = 0;

    DOC_FOREACH (record, records)
        if (doc_get(record, "bus_id"))
            keep_error(&r, doc_append(devices, json_object_get(record)));
    return r;
}

/* A device on no NUMA node is as near to one CPU as to another. */
static char *format_cpus(json_object *profile, json_object *device)
{
    struct cpuset cpus = doc_cpuset(device, "local_cpus");

    if (!doc_get(device, "numa_node"))
        DOC_FOREACH (cluster, doc_get(profile, "clusters")) {
            struct cpuset more = doc_cpuset(cluster, "cpus");

            cpuset_unite(&cpus, &more);
        }
    return cpuset_format(&cpus);
}

static int fill_row(json_object *row, json_object *profile, json_object *devices,
                    json_object *device)
{
    cleanup(freep) char *cpus = format_cpus(profile, device);
    int r = doc_set_known_string(row, "name", doc_string(device, "name"))
                ?: doc_set_string(row, "bus_id", doc_string(device, "bus_id"));

    if (doc_get(device, "numa_node"))
        keep_error(&r, doc_set_int(row, "numa_node", doc_int(device, "numa_node")));
    keep_error(&r, doc_set_known_string(row, "cpus", cpus)
                       ?: doc_set(row, "links", json_object_new_array()));
    DOC_FOREACH (other, devices)
        keep_error(&r, doc_append(doc_get(row, "links"),
                                  doc_new_string(other == device ? "X"
                                                                 : pci_distance_name(pci_distance(
                                                                       profile, device, other)))));
    return r;
}

json_object *topology_list(json_object *profile)
{
    cleanup(doc_freep) json_object *devices = json_object_new_array(),
                                   *rows = json_object_new_array();
    int r =
        add_on_pci(devices, profile_devices(profile)) ?: add_on_pci(devices, profile_nics(profile));

    DOC_FOREACH (device, devices) {
        json_object *row = json_object_new_object();

        keep_error(&r, doc_append(rows, row) ?: fill_row(row, profile, devices, device));
    }
    return r < 0 ? NULL : steal(rows);
}

/* Returns whether it printed a direct link in place of `distance`. */
static bool print_cell(json_object *profile, json_object *from, json_object *to,
                       const char *distance)
{
    json_object *gpu = doc_find(profile_devices(profile), "bus_id", doc_string(from, "bus_id"));
    const char *peer =
        record_id(doc_find(profile_devices(profile), "bus_id", doc_string(to, "bus_id")));
    json_object *count = doc_get(doc_get(gpu, "peer_links"), peer);
    bool is_direct = count ? json_object_get_int64(count) > 0 : doc_lists(gpu, "peers", peer);

    printf("%-6s", !is_direct ? distance
                              : TEXT("%s%s", accelerator_is_from(gpu, "amd") ? "XGMI" : "NV",
                                     json_object_get_string(count) ?: ""));
    return is_direct;
}

void topology_print(json_object *rows, json_object *profile)
{
    bool has_direct = false;

    printf("  %-18s", "");
    for (size_t i = 0; i < doc_length(rows); i++)
        printf("%-6zu", i);
    puts("NUMA  CPUs");
    DOC_FOREACH (row, rows) {
        printf("  %-3zu %-14s", row_index, doc_string(row, "bus_id"));
        DOC_FOREACH (link, doc_get(row, "links"))
            has_direct |=
                print_cell(profile, row, doc_at(rows, link_index), json_object_get_string(link));
        printf("%-6s%s  %s\n", json_object_get_string(doc_get(row, "numa_node")) ?: "-",
               doc_get(row, "cpus") ? doc_string(row, "cpus") : "-", doc_string(row, "name"));
    }
    if (doc_length(rows) > 1)
        puts("  PIX one PCIe switch, PXB several, PHB a host bridge, NODE one NUMA node, "
             "SYS between nodes");
    if (has_direct)
        puts(
            "  NV NVLink, XGMI Infinity Fabric, each with the number of links where that is known");
}

static int run(struct cli *cli)
{
    cleanup(doc_freep) json_object *profile = NULL;

    int r = cli_get_profile(cli, &profile);
    if (r < 0)
        return cli_error(cli, r);

    cleanup(doc_freep) json_object *rows = topology_list(profile);
    if (cli->json || !rows)
        return cli_print_json(cli, rows);
    if (doc_length(rows))
        topology_print(rows, profile);
    else
        cli_say("no accelerator or RDMA adapter is on PCI");
    return EXIT_SUCCESS;
}

const struct verb verb_topology = { "topology", run, .skip_sensors = true, .skip_windows = true };
