/* `advise --need`: where a model has room. The machine has 12.2 GB of RAM available. */
#include "tests/cli/run/cards.h"

static const char *fit(const char *need)
{
    return jq(run(CTL "--json advise --need %s", need).out,
              "[.fit, .backend, .torch_wheel, .device, .device_ids[]] | join(\" \")");
}

static const char *why(const char *need)
{
    return jq(run(CTL "--json advise --need %s", need).out, ".fit_why");
}

TEST(the_fit_follows_the_need_and_the_build_does_not)
{
    machine_base();
    radeon(0, 20);
    radeon(1, 22);
    ck_assert_str_eq(fit("21G"), "whole rocm rocm7.2 cuda:1 " CARD(2));
    ck_assert_str_eq(fit("23G"), "busy rocm rocm7.2 cuda:1 " CARD(2));
    assert_contains(why("23G"), "run --wait --mem 23000M");
    ck_assert_str_eq(fit("40G"), "split rocm rocm7.2 cuda:0 " CARD(2) " " CARD(1));
    assert_contains(why("40G"), "--tensor-split 22.0,20.0");
    ck_assert_str_eq(must(CTL "advise --need 40G env"),
                     "ROCR_VISIBLE_DEVICES=1,0\nHIP_VISIBLE_DEVICES=0,1");
    ck_assert_str_eq(fit("50G"), "offload rocm rocm7.2 cuda:0 " CARD(2) " " CARD(1));
    ck_assert_str_eq(fit("60G"), "none rocm rocm7.2 cpu");
    must(CTL "advise --need 23G && " CTL "advise --need 50G");
    assert_refused(run(CTL "advise --need 60G"), 1, "nothing has room for 60.0 GB");
    ck_assert_str_eq(run(CTL "advise --need 60G fit").out, "none");
    ck_assert_str_eq(run(CTL "advise --need 60G device").out, "");
}

TEST(what_one_card_lacks_is_offloaded_and_a_full_card_keeps_its_build)
{
    machine_base();
    const char *card = radeon(0, 24);

    ck_assert_str_eq(fit("30G"), "offload rocm rocm7.2 cuda:0 " CARD(1));
    assert_contains(why("30G"),
                    "offload 6.0 GB to RAM: give llama.cpp's --n-gpu-layers 80% of the layers");
    put_in(card, "mem_info_vram_used", "24000000000");
    ck_assert_str_eq(fit("8G"), "busy rocm rocm7.2 cuda:0 " CARD(1));
    assert_jq(must(CTL "--json advise"), "[.backend, .fit, .device_ids]", "[\"rocm\",null,null]");
}

TEST(without_a_device_it_fits_the_cpu_or_nothing)
{
    machine_base();
    ck_assert_str_eq(fit("8G"), "cpu cpu cpu cpu");
    ck_assert_str_eq(fit("20G"), "none cpu cpu cpu");
    assert_refused(run(CTL "advise --need 20"), 2, "add a unit");
    assert_refused(run(CTL "advise --need 70B"), 2, "billions of parameters");
    assert_refused(run(CTL "advise fit"), 2, "--need");
}

TEST(gfx1103_gets_a_build_that_has_it_and_never_the_override)
{
    machine_base();
    radeon(0, 24);
    must("sed -i s/110000/110003/ " KFD_NODE "/properties", 1);
    put("m/opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1100.dat", "");
    assert_jq(must(CTL "--json advise"), "[.torch_wheel, .env]", "[\"rocm7.14\",[]]");
    assert_lacks(must(CTL "env && " CTL "accelerators"), "HSA_OVERRIDE");
}
