/* What the kernel's cpuinfo and other people's programs print. */
#include <inttypes.h>

#include "drivers/kunlun/smi.h"
#include "drivers/wsl/windows_query.h"
#include "host/cpuinfo.h"
#include "model/metrics.h"
#include "model/vocabulary.h"
#include "probe/helper.h"
#include "tests/fuzz/fuzz.h"
#include "util/pci_address.h"

FUZZ(cpuinfo)
{
    cleanup(cpuinfo_clear) struct cpuinfo info = { 0 };
    cleanup(strv_clear) struct strv names = { 0 };
    uint64_t flags = 0;

    int r = cpuinfo_parse(text, &info);
    require(r == 0 || r == -E2BIG);
    require(is_harmless(info.model) && is_harmless(info.hardware) && is_harmless(info.board));
    require(!info.arch || text_has_word(ARCH_NAMES, info.arch));
    for (size_t i = 0; i < info.count; i++) {
        const struct cpuinfo_cpu *cpu = &info.cpus[i];

        require(cpu->id >= 0 && cpu->id < LIMIT_CPUS);
        require(cpu->package >= -1 && cpu->core >= -1 && cpu->arm_core >= -1);
        flags |= cpu->flags;
    }
    require(cpuinfo_flag_names(flags, &names) == 0);
    STRV_FOREACH (name, &names)
        require(text_has_word(CPU_FLAG_NAMES, name));
}

static void check_records(json_object *records)
{
    require(doc_length(records) <= LIMIT_ACCELERATORS && is_all_harmless(records));
    DOC_FOREACH (record, records) {
        const char *bus_id = doc_string(record, "bus_id");
        char again[32];

        require(!*bus_id || (bus_id_parse(bus_id, again) && streq(bus_id, again)));
        require(strlen(doc_string(record, "name")) <= 300);

        /* Unknown is left out, and never given as 0. */
        require(!doc_get(record, "mem_bytes") || doc_int(record, "mem_bytes") >= MIB);
        FOREACH (metric, metrics)
            require(!doc_get(record, metric->key) || doc_int(record, metric->key) >= metric->least);
    }
}

FUZZ(helper)
{
    cleanup(doc_freep) json_object *all = json_object_new_array(), *some = json_object_new_array();
    cleanup(freep) char *start = strndup(text, size / 2);

    require(start && helper_output_parse(text, all) == 0);
    check_records(all);

    /* A helper that is killed between two lines has told less, but nothing different. */
    *(strrchr(start, '\n') ?: start) = '\0';
    require(helper_output_parse(start, some) == 0);
    DOC_FOREACH (record, some)
        require(json_object_equal(record, doc_at(all, record_index)));
}

FUZZ(xpu_smi)
{
    cleanup(doc_freep) json_object *records = json_object_new_array();

    int r = xpu_smi_parse(text, records);
    require(r == 0 || r == -E2BIG);
    check_records(records);
    DOC_FOREACH (record, records)
        require(*doc_string(record, "bus_id"));
}

FUZZ(windows)
{
    cleanup(doc_freep) json_object *records = json_object_new_array();

    int r = windows_devices_parse(text, records);
    require(r == 0 || (r == -EPROTO && !doc_length(records)));
    check_records(records);
    DOC_FOREACH (record, records) {
        /* The rest of an instance id would identify the machine. */
        require(!doc_get(record, "pci_id") || strlen(doc_string(record, "pci_id")) == 9);
        require(*doc_string(record, "name") && json_object_object_length(record) <= 3);
    }
}
