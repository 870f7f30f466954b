/*
 * The probes stop at the first evidence that settles a question. A report that they got it wrong
 * needs the rest too. Reading any of these wakes nothing and identifies nobody.
 */
#include "cli/snapshot/capture.h"
#include "host/cpu.h"

static const struct extra {
    const char *folder;
    const char *each; /* prefix of the entries in the folder; NULL: the folder itself */
    const char *files;
} extras[] = {
    { "/proc", NULL, "version cmdline sys/kernel/arch sys/kernel/osrelease" },
    { "/sys/devices", NULL,
      "cpu_core/cpus cpu_atom/cpus cpu_lowpower/cpus soc0/family soc0/soc_id" },
    { CPU_FOLDER, NULL, "online present possible" },
    { CPU_FOLDER, "cpu",
      "online cpu_capacity regs/identification/midr_el1 topology/physical_package_id "
      "topology/core_id topology/thread_siblings_list cpufreq/cpuinfo_max_freq "
      "cpufreq/base_frequency acpi_cppc/nominal_freq" },
    { "/sys/devices/system/node", NULL, "online has_cpu" },
    { "/sys/devices/system/node", "node", "cpulist" },
    { "/sys/bus/pci/devices", "", "vendor device class" },
};

static void read_files(struct root *root, const char *folder, const char *files)
{
    char *cursor = TEXT("%s", files), target[TEXT_SIZE];

    for (const char *name; (name = text_next_word(&cursor));) {
        cleanup(freep) char *text = NULL;

        root_read_text(root, TEXT("%s/%s", folder, name), &text);
    }
    root_read_link(root, TEXT("%s/driver", folder), target);
}

void capture_extras(struct root *root)
{
    FOREACH (extra, extras) {
        cleanup(strv_clear) struct strv names = { 0 };

        if (!extra->each)
            read_files(root, extra->folder, extra->files);
        else
            names =
                (*extra->each ? root_list_numbered : root_list)(root, extra->folder, extra->each);
        STRV_FOREACH (name, &names)
            read_files(root, TEXT("%s/%s", extra->folder, name), extra->files);
    }
}
