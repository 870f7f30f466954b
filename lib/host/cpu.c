#include "host/cpu.h"

#include <sys/utsname.h>

#include "host/arm_cores.h"
#include "host/clusters.h"
#include "host/cpuinfo.h"
#include "host/host.h"
#include "util/number.h"

/* By the start of what uname calls the machine. First match wins. */
static const struct {
    const char *machine;
    const char *arch;
} architectures[] = {
    { "x86_64", "x86_64" }, { "i386", "i686" },   { "i486", "i686" },
    { "i586", "i686" },     { "i686", "i686" },   { "aarch64", "aarch64" },
    { "arm64", "aarch64" }, { "arm", "arm" },     { "riscv64", "riscv64" },
    { "ppc64", "ppc64" },   { "s390x", "s390x" }, { "loongarch64", "loongarch64" },
};

static const char *find_arch(struct root *root, const struct cpuinfo *info)
{
    struct utsname names;

    /* The file is new in Linux 6.1. */
    if (ROOT_READ_LINE(root, "/proc/sys/kernel/arch", names.machine) < 0 &&
        (!root_is_live(root) || uname(&names) < 0))
        return info->arch ?: "unknown";
    FOREACH (row, architectures)
        if (startswith(names.machine, row->machine))
            return row->arch;
    return info->arch ?: "unknown";
}

static int refuse_count(struct root *root)
{
    root_refuse(root, -E2BIG, TEXT("the machine goes past the limit of %d CPUs", LIMIT_CPUS));
    return -E2BIG;
}

/* cpuinfo comes last, because some kernels list offline CPUs in it. */
static void find_online(struct root *root, const struct cpuinfo *info, struct cpuset *online)
{
    if (root_read_cpu_list(root, CPU_FOLDER "/online", online) == 0 && cpuset_count(online))
        return;

    cleanup(strv_clear) struct strv names = root_list_numbered(root, CPU_FOLDER, "cpu");
    STRV_FOREACH (name, &names) {
        int64_t id = LIMIT_CPUS;

        parse_int(name + strlen("cpu"), &id);
        /* A CPU that cannot go offline has no such file. */
        if (!root_line_is(root, TEXT(CPU_FOLDER "/%s/online", name), "0") &&
            cpuset_add(online, id) < 0)
            refuse_count(root);
    }
    for (size_t i = 0; !names.count && i < info->count; i++)
        cpuset_add(online, info->cpus[i].id);
}

/* lxcfs numbers a container's CPUs from 0 in cpuinfo, and leaves sysfs as it is. */
static bool is_renumbered(const struct cpuinfo *info, const struct cpuset *online)
{
    for (size_t i = 0; i < info->count; i++)
        if (info->cpus[i].id != (int)i)
            return false;
    return info->count == (size_t)cpuset_count(online);
}

/* A record for each online CPU, in order, with what cpuinfo says of it. */
static struct cpuinfo_cpu *join_online(const struct cpuinfo *info, const struct cpuset *online)
{
    cleanup(freep) const struct cpuinfo_cpu **by_id = calloc(LIMIT_CPUS, sizeof(void *));
    struct cpuinfo_cpu *cpus =
        by_id ? calloc((size_t)cpuset_count(online) + 1, sizeof *cpus) : NULL;
    size_t count = 0;

    if (!cpus)
        return NULL;
    for (size_t i = 0; i < info->count; i++)
        by_id[info->cpus[i].id] = &info->cpus[i];

    bool by_position = is_renumbered(info, online);
    CPUSET_FOREACH (id, online) {
        const struct cpuinfo_cpu *known = by_position ? &info->cpus[count] : by_id[id];

        cpus[count] = known ? *known : (struct cpuinfo_cpu){ id, -1, -1, -1 };
        cpus[count].id = id;
        cpus[count++].has_flags = known;
    }
    return cpus;
}

static int read_siblings(struct root *root, int cpu, struct cpuset *ret_set)
{
    const char *folder = TEXT(CPU_FOLDER "/cpu%d/topology", cpu);

    if (root_read_cpu_list(root, TEXT("%s/thread_siblings_list", folder), ret_set) == 0 ||
        root_read_cpu_list(root, TEXT("%s/core_cpus_list", folder), ret_set) == 0)
        return 0;
    return root_read_cpu_mask(root, TEXT("%s/thread_siblings", folder), ret_set);
}

bool cpu_one_a_core(struct root *root, const struct cpuset *cpus, struct cpuset *firsts)
{
    struct cpuset seen = { 0 }, siblings;
    bool is_sure = true;

    CPUSET_FOREACH (cpu, cpus) {
        if (cpuset_has(&seen, cpu))
            continue;
        cpuset_add(firsts, cpu);
        if (read_siblings(root, cpu, &siblings) == 0)
            cpuset_unite(&seen, &siblings);
        else
            is_sure = false;
    }
    return is_sure;
}

static int64_t read_topology(struct root *root, int cpu, const char *name, int64_t fallback)
{
    int64_t value;

    int r = root_read_int(root, TEXT(CPU_FOLDER "/cpu%d/topology/%s", cpu, name), &value);
    return r < 0 || value > INT32_MAX ? fallback : value;
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t count_distinct(int64_t *ids, size_t count)
{
    int64_t distinct = 0;

    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || ids[i] != ids[i - 1];
    return distinct;
}

/* Sibling sets come first, because core ids repeat within a package on Opteron and RISC-V. */
static int count_cores(struct root *root, const struct cpuinfo_cpu *cpus, size_t count,
                       json_object *facts)
{
    cleanup(freep) int64_t *packages = calloc(count + 1, sizeof *packages);
    cleanup(freep) int64_t *cores = calloc(count + 1, sizeof *cores);
    struct cpuset counted = { 0 }, siblings;
    size_t n_packages = 0, n_cores = 0;

    if (!packages || !cores)
        return -ENOMEM;
    for (const struct cpuinfo_cpu *cpu = cpus; cpu < cpus + count; cpu++) {
        if (cpuset_has(&counted, cpu->id))
            continue;

        bool has_folder = root_exists(root, TEXT(CPU_FOLDER "/cpu%d/topology", cpu->id));
        int64_t package = cpu->package, core = cpu->core;
        if (has_folder)
            package = read_topology(root, cpu->id, "physical_package_id", package);
        if (has_folder && read_siblings(root, cpu->id, &siblings) == 0) {
            cpuset_unite(&counted, &siblings);
            core = -1;
        } else if (has_folder) {
            core = read_topology(root, cpu->id, "core_id", core);
        }

        if (package >= 0)
            packages[n_packages++] = package;
        /* A core that needs no id to tell it apart gets a negative one of its own. */
        cores[n_cores++] = core < 0 ? -1 - cpu->id : (MAX(package, -1) + 1) << 31 | core;
    }
    return doc_set_int(facts, "n_physical", count_distinct(cores, n_cores))
               ?: doc_set_int(facts, "n_packages", count_distinct(packages, n_packages));
}

static int set_flags(json_object *facts, const char *key, uint64_t flags)
{
    cleanup(strv_clear) struct strv names = { 0 };

    return cpuinfo_flag_names(flags, &names) ?: doc_set(facts, key, doc_new_strings(&names));
}

static int find_flags(const struct cpuinfo_cpu *cpus, size_t count, json_object *facts)
{
    uint64_t any = 0, all = UINT64_MAX;

    for (size_t i = 0; i < count; i++) {
        any |= cpus[i].flags;
        all &= cpus[i].has_flags ? cpus[i].flags : UINT64_MAX;
    }
    return set_flags(facts, "cpu_flags", any) ?: set_flags(facts, "cpu_flags_common", all & any);
}

/* "Cortex-A76 + Cortex-A55 (Radxa ROCK 5B)", for machines whose cpuinfo names no model. */
static void name_cores(const struct clusters *clusters, const char *board, char *name, size_t size)
{
    for (size_t i = 0; i < clusters->count; i++) {
        int id = clusters->items[i].arm_core;
        const char *core =
            arm_core_find(id)->name ?: TEXT("Arm core %02x:%03x", id >> 12, id & 0xfff);

        if (id >= 0 && (i == 0 || id != clusters->items[i - 1].arm_core))
            text_append(name, size, " + ", core);
    }
    if (*board)
        text_append(name, size, " ", *name ? TEXT("(%s)", board) : board);
}

static int describe(struct root *root, const struct cpuinfo *info, const struct cpuset *online,
                    json_object *facts)
{
    cleanup(freep) struct cpuinfo_cpu *cpus = join_online(info, online);
    cleanup(clusters_clear) struct clusters clusters = { 0 };
    size_t count = (size_t)cpuset_count(online);
    const char *arch = find_arch(root, info);
    char board[128], model[256] = "";

    int r =
        cpus ? clusters_find(root, cpus, count, arch, info->arm_cores_listed, &clusters) : -ENOMEM;
    if (r < 0)
        return r;

    host_board(root, info->board[0] ? info->board : info->hardware, board, sizeof board);
    TEXT_COPY(model, info->hardware[0] ? info->hardware : info->model);
    if (!model[0])
        name_cores(&clusters, board, model, sizeof model);

    keep_error(&r, doc_set_string(facts, "arch", arch));
    keep_error(&r, doc_set_string(facts, "board", board));
    keep_error(&r, doc_set_string(facts, "cpu_model", model));
    keep_error(&r, doc_set_int(facts, "n_logical", (int64_t)count));
    keep_error(&r, doc_set(facts, "clusters", clusters_to_json(&clusters)));
    keep_error(&r, find_flags(cpus, count, facts));
    return keep_error(&r, count_cores(root, cpus, count, facts));
}

int probe_cpu(struct root *root, json_object *facts, struct cpuset *ret_online)
{
    cleanup(cpuinfo_clear) struct cpuinfo info = { 0 };
    cleanup(freep) char *text = NULL;
    struct cpuset online = { 0 };
    int r = 0;

    if (root_read(root, "/proc/cpuinfo", LIMIT_CPUINFO, &text, NULL) == 0)
        r = cpuinfo_parse(text, &info);
    if (r < 0)
        return r == -E2BIG ? refuse_count(root) : r;

    find_online(root, &info, &online);
    r = describe(root, &info, &online, facts);
    if (r == 0)
        *ret_online = online;
    return r;
}
