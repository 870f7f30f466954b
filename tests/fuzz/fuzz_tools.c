/* What the kernel's cpuinfo and other people's programs print. */
#include <inttypes.h>

#include "drivers/kunlun/smi.h"
#include "drivers/wsl/windows_query.h"
#include "host/cpuinfo.h"
#include "model/metrics.h"
#include "model/sample.h"
#include "model/vocabulary.h"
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
        READING_METRIC_FOREACH (metric)
            require(!doc_get(record, metric->key) || doc_int(record, metric->key) >= metric->least);
    }
}

/* A worker's reply, or a record of answers.json. */
FUZZ(sample)
{
    cleanup(doc_freep) json_object *given = NULL, *first = json_object_new_object(),
                                   *second = json_object_new_object();
    cleanup(sample_clear) struct sample sample = { 0 }, again = { 0 };
    struct error error;

    if (doc_parse(text, &error, &given) < 0)
        return;
    sample_from_record(&sample, given);
    FOREACH (row, metrics)
        if (sample.known[row - metrics] && row->form < FORM_TEXT)
            require(sample.values[row - metrics].number >= row->least &&
                    sample.values[row - metrics].number <= row->most);

    require(sample_to_record(&sample, GROUP_ALL, first) == 0);
    sample_from_record(&again, first);
    require(sample_to_record(&again, GROUP_ALL, second) == 0 && json_object_equal(first, second));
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
