#include "host/caches.h"

#include "host/cpuinfo.h"
#include "util/number.h"

enum { MOST_CACHES = 8 };

/* 1 if the kernel describes a cache in this folder, else 0. */
static int add_cache(struct root *root, const char *folder, size_t cluster, json_object *caches)
{
    char type[32], size[32];
    struct cpuset cpus;
    int64_t level, bytes;

    if (root_read_int(root, TEXT("%s/level", folder), &level) < 0)
        return 0;
    /* Its "48K" means KiB. Firmware on Arm often gives no size. */
    if (level < 1 || level > MOST_CACHES ||
        ROOT_READ_LINE(root, TEXT("%s/type", folder), type) < 0 ||
        ROOT_READ_LINE(root, TEXT("%s/size", folder), size) < 0 ||
        parse_size(TEXT("%si", size), &bytes) < 0 || bytes <= 0 || bytes > 1024 * GIB)
        return 1;

    json_object *cache = json_object_new_object();
    int r = doc_set_int(cache, "cluster", (int64_t)cluster);
    keep_error(&r, doc_set_int(cache, "level", level));
    keep_error(&r, doc_set_string(cache, "type", text_lower(type)));
    keep_error(&r, doc_set_int(cache, "size_bytes", bytes));
    if (root_read_cpu_list(root, TEXT("%s/shared_cpu_list", folder), &cpus) == 0 ||
        root_read_cpu_mask(root, TEXT("%s/shared_cpu_map", folder), &cpus) == 0)
        keep_error(&r, doc_set_known_int(cache, "shared_by", cpuset_count(&cpus)));
    return keep_error(&r, doc_append(caches, cache)) ?: 1;
}

int probe_caches(struct root *root, json_object *facts)
{
    cleanup(doc_freep) json_object *caches = json_object_new_array();

    DOC_FOREACH (cluster, doc_get(facts, "clusters")) {
        int cpu = json_object_get_int(doc_at(doc_get(cluster, "cpus"), 0)), r = 1;

        for (int index = 0; r > 0 && index < MOST_CACHES; index++)
            r = add_cache(root, TEXT(CPU_FOLDER "/cpu%d/cache/index%d", cpu, index), cluster_index,
                          caches);
        if (r < 0)
            return r;
    }
    return doc_length(caches) ? doc_set(facts, "caches", steal(caches)) : 0;
}
