/* The tables of hardware knowledge: no row is repeated or out of reach, and every name is known. */
#include "device/drivers.h"
#include "host/arm_cores.h"
#include "host/cpuinfo.h"
#include "model/vocabulary.h"
#include "tests/support/harness.h"

#define assert_among(words, word)                                                                  \
    ck_assert_msg(!(word) || text_has_word(words, (word) ?: ""), "%s is not in " #words, word)

TEST(pci_ranges_do_not_overlap)
{
    DRIVER_FOREACH (driver) {
        for (const struct pci_model *model = driver->pci_models; model && model->vendor; model++) {
            ck_assert_uint_le(model->first, model->last);
            for (unsigned id = model->first; id <= model->last; id++)
                ck_assert_msg(drivers_find_pci_model(model->vendor, id, NULL) == model,
                              "%04x:%04x is in two rows", model->vendor, id);
        }
    }
}

/* A pattern stands in for what it matches: a wider one matches its text too. */
TEST(no_compatible_pattern_is_shadowed)
{
    DRIVER_FOREACH (driver) {
        for (const struct soc_model *row = driver->soc_models; row && row->compatible; row++) {
            cleanup(strv_clear) struct strv names = { 0 };

            ck_assert_int_eq(strv_add(&names, row->compatible), 0);
            const struct soc_model *first = drivers_find_soc_model(&names, NULL);
            ck_assert_msg(first == row || (!first && strchr(row->compatible, '[')), "%s is hidden",
                          row->compatible);
        }
    }
}

TEST(each_drivers_vendor_and_apis_are_in_its_row_and_so_are_tags)
{
    DRIVER_FOREACH (driver) {
        assert_among(VENDOR_NAMES " unknown", driver->vendor);
        assert_among(API_NAMES, driver->api);
        assert_among(API_NAMES, driver->node_api);
        assert_among("gpu_discrete gpu_integrated gpu_virtual npu ai_card nic", driver->kind);
        ck_assert_msg(driver->api || driver->probe, "%s offers nothing", driver->name);
    }
}

TEST(arm_cores_are_in_order_and_so_not_repeated)
{
    for (const struct arm_core *core = arm_cores + 1; core->name; core++)
        ck_assert_msg(core[-1].id < core->id, "%s is out of order", core->name);
}

TEST(the_cpu_flags_are_exactly_the_vocabularys)
{
    cleanup(strv_clear) struct strv found = { 0 }, known = { 0 };

    ck_assert_int_eq(cpuinfo_flag_names(UINT64_MAX, &found), 0);
    ck_assert_int_eq(strv_add_words(&known, CPU_FLAG_NAMES), 0);
    STRV_FOREACH (flag, &found)
        ck_assert_msg(strv_contains(&known, flag), "%s is not in CPU_FLAG_NAMES", flag);
    ck_assert_uint_eq(found.count, known.count);
}
