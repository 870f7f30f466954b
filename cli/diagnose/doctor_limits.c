/* What the caller's limits, container and variables do to a job on several GPUs or nodes. */
#include <inttypes.h>

#include "cli/diagnose/doctor.h"
#include "cli/diagnose/machine.h"
#include "util/number.h"

#define AMPLE_LOCKED_BYTES (4 * GIB)
#define AMPLE_SHARED_BYTES GIB

enum { CAP_IPC_LOCK = 14 };

/* INT64_MAX if there is none, and -1 if it is unknown. */
static int64_t read_soft_limit(struct root *root, const char *name)
{
    cleanup(freep) char *text = NULL;
    int64_t limit = -1;

    char *row = root_read_text(root, "/proc/self/limits", &text) < 0 ? NULL : strstr(text, name);
    if (!row)
        return -1;
    row += strlen(name);

    const char *soft = text_next_word(&row) ?: "";
    parse_int(soft, &limit);
    return streq(soft, "unlimited") ? INT64_MAX : limit;
}

/* The root of a user namespace has the capability, but the kernel does not count it. */
static bool may_lock_any_amount(struct root *root)
{
    cleanup(freep) char *status = NULL;
    char mask[32], users[64] = "";
    uint64_t capabilities;

    return (ROOT_READ_LINE(root, "/proc/self/uid_map", users) == -ENOENT ||
            text_has_word(users, "4294967295")) &&
           root_read_text(root, "/proc/self/status", &status) == 0 &&
           text_field(status, "CapEff", ':', mask, sizeof mask) &&
           parse_hex(mask, &capabilities) == 0 && capabilities >> CAP_IPC_LOCK & 1;
}

static void check_locked_memory(struct doctor *doctor, json_object *nic)
{
    int64_t limit = read_soft_limit(doctor->root, "Max locked memory");

    if (limit < 0)
        FIND(doctor, RESULT_SKIP, "The limit on locked memory cannot be read.", NULL, "memlock");
    else if (limit >= AMPLE_LOCKED_BYTES || may_lock_any_amount(doctor->root))
        FIND(doctor, RESULT_PASS, "Enough memory may be locked for RDMA.", NULL, "memlock");
    else
        FIND(doctor, RESULT_WARN,
             TEXT("This process may lock only %" PRId64 " KiB (ulimit -l), and RDMA through %s "
                  "locks its buffers. Jobs fail in ibv_reg_mr or ibv_create_qp.",
                  (int64_t)(limit / KIB), doc_string(nic, "name")),
             "Put \"* - memlock unlimited\" in /etc/security/limits.conf. A service, slurmd too, "
             "needs LimitMEMLOCK=infinity, and Docker --ulimit memlock=-1. A job can then pin all "
             "of the RAM.",
             "memlock");
}

static bool has_verbs_node(struct root *root)
{
    cleanup(strv_clear) struct strv names = root_list_numbered(root, "/dev/infiniband", "uverbs");

    return names.count && root_exists(root, TEXT("/dev/infiniband/%s", names.items[0]));
}

static void check_verbs(struct doctor *doctor, json_object *nic)
{
    if (has_verbs_node(doctor->root))
        check_locked_memory(doctor, nic);
    else
        FIND(doctor, RESULT_WARN,
             TEXT("%s has an active port, but there is no /dev/infiniband/uverbsN. Jobs fall back "
                  "to TCP in silence, or hang if other nodes do not.",
                  doc_string(nic, "name")),
             "A container needs --device /dev/infiniband. On a host, run: sudo modprobe ib_uverbs",
             "uverbs");
}

/* From the last mount on it. -1 if it has the kernel's default, which is half of the RAM. */
static int64_t read_shared_memory_size(struct root *root)
{
    cleanup(freep) char *mounts = NULL;
    int64_t kib = -1;

    root_read(root, "/proc/self/mounts", 64 * MIB, &mounts, NULL);
    for (char *cursor = mounts, *line; cursor && (line = text_next_line(&cursor));) {
        const char *size = strstr(line, ",size=");

        if (strstr(line, " /dev/shm "))
            kib = size ? strtoll(size + strlen(",size="), NULL, 10) : -1;
    }
    return kib > 0 ? MIN(kib, INT64_MAX / KIB) * KIB : -1;
}

static void check_shared_memory(struct doctor *doctor)
{
    int64_t size = read_shared_memory_size(doctor->root);

    if (size >= 0 && size < AMPLE_SHARED_BYTES)
        FIND(doctor, RESULT_WARN,
             TEXT("/dev/shm holds only %" PRId64 " MiB. NCCL can fail to start, and PyTorch's "
                  "data loaders die by SIGBUS.",
                  (int64_t)(size / MIB)),
             "Give the container --shm-size=1g or more; in Kubernetes, mount an emptyDir with "
             "medium: Memory. What is used of it counts as the container's memory.",
             "shm");
}

static void check_stack(struct doctor *doctor)
{
    if (read_soft_limit(doctor->root, "Max stack size") == INT64_MAX)
        FIND(doctor, RESULT_WARN,
             "With an unlimited stack (ulimit -s), threads get only 2 MiB. NCCL before 2.28 "
             "crashes on that in large jobs.",
             "Run: ulimit -s 8192, or more if the program itself needs it.", "stack");
}

/* `list` is as in "mlx5_0:1,mlx5_1". Sets *is_stray if only a longer name than one given fits. */
static bool hca_list_has(const char *list, const char *name, int64_t port, bool is_exact,
                         bool *is_stray)
{
    cleanup(freep) char *copy = strdup(list);
    bool by_name = false, by_prefix = false;

    for (char *cursor = copy, *entry; (entry = strsep(&cursor, ","));) {
        const char *given = strsep(&entry, ":"), *rest = *given ? startswith(name, given) : NULL;

        if (!rest || (entry && *entry && strtoll(entry, NULL, 10) != port))
            continue;
        by_name |= !*rest;
        by_prefix |= !is_exact;
        /* "mlx5" and "mlx5_" are meant as prefixes, but "mlx5_1" is not meant for mlx5_10. */
        *is_stray |= !is_exact && text_is_numbered(rest, "") &&
                     strchr("0123456789", given[strlen(given) - 1]);
    }
    *is_stray &= !by_name;
    return by_name || by_prefix;
}

static void check_hca_variable(struct doctor *doctor, const char *value)
{
    const char *list = value + (*value == '^');
    bool excludes = list != value, is_exact = *list == '=';
    const char *stray = NULL;
    size_t chosen = 0;

    DOC_FOREACH (nic, profile_nics(doctor->machine)) {
        DOC_FOREACH (port, nic_is_working(nic, FABRIC_KINDS) ? doc_get(nic, "ports") : NULL) {
            bool is_stray = false;

            if (!port_is_active(port))
                continue;
            chosen += excludes != hca_list_has(list + is_exact, doc_string(nic, "name"),
                                               doc_int(port, "number"), is_exact, &is_stray);
            stray = is_stray ? doc_string(nic, "name") : stray;
        }
    }
    if (!chosen)
        FIND(doctor, RESULT_WARN,
             TEXT("NCCL_IB_HCA=%.200s leaves no active port, so NCCL falls back to TCP.", value),
             "Unset it, or take the names from: hwprobectl topology", "NCCL_IB_HCA");
    else if (stray)
        FIND(doctor, RESULT_WARN,
             TEXT("NCCL_IB_HCA=%.200s also %s %s, since NCCL takes each name as a prefix.", value,
                  excludes ? "leaves out" : "picks", stray),
             TEXT("Make the names exact: NCCL_IB_HCA='%s=%.400s'", excludes ? "^" : "", list),
             "NCCL_IB_HCA");
}

void check_limits(struct doctor *doctor)
{
    json_object *nic = machine_working_nic(doctor->machine, VERBS_KINDS);
    const char *hca = getenv("NCCL_IB_HCA");
    bool has_gpu = false;

    DOC_FOREACH (gpu, profile_devices(doctor->mine))
        has_gpu |= (accelerator_has_api(gpu, "cuda") || accelerator_has_api(gpu, "rocm")) &&
                   (accelerator_is_kind(gpu, "gpu_discrete") ||
                    doc_int(doctor->machine, "ram_total_bytes") > 16 * GIB);
    if (nic)
        check_verbs(doctor, nic);
    if (has_gpu)
        check_shared_memory(doctor);
    if (has_gpu && nic)
        check_stack(doctor);
    if (hca && *hca && machine_working_nic(doctor->machine, FABRIC_KINDS))
        check_hca_variable(doctor, hca);
    if (has_gpu)
        FIND_IF_NONE(doctor, RESULT_PASS, "No limit was found that would hinder a GPU job.");
    FIND_IF_NONE(doctor, RESULT_SKIP, "This check is only for a GPU or an active RDMA port.");
}
