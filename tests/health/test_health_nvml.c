/* What NVML says of a GPU's health, through the real worker and a stand-in for the library. */
#include "tests/health/with_nvml.h"
#include "tests/support/nvml.h"

TEST(memory_errors_and_their_twins)
{
    begin();
    expect("ecc0=90000 ecc1=0 ecc_lifetime=7 rows=8", "ok");
    expect("ecc1=1", "failed: memory_uncorrected");
    expect("ecc1=rubbish rows=0 rows_failed=rubbish field230=rubbish reasons=rubbish", "ok");
    expect("rows=1 rows_pending=1", "degraded: remap_pending");
    expect("rows=1 rows_failed=1", "failed: remap_failed");
    expect("rows=512", "degraded: memory_worn");
    expect("field29=50 field30=12 field31=0", "ok");
    expect("field29=1 field30=0 field31=1", "degraded: remap_pending");
    expect("field29=50 field30=13", "failed: remap_failed");
}

TEST(the_recovery_action_slowdowns_and_the_fabric)
{
    begin();
    expect("field230=0 reasons=0x27 fabric_state=0", "ok");
    expect("field230=1", "failed: reset_required");
    expect("field230=2", "failed: reboot_required");
    expect("field230=3", "degraded: drain_required");
    expect("reasons=0x88", "degraded: power_brake");
    expect("reasons=0x48", "degraded: thermal_slowdown");
    expect("reasons=0x8", "ok: hardware_slowdown");
    expect("fabric_state=3 fabric_status=0", "ok");
    expect("fabric_state=3 fabric_status=999", "failed: fabric_failed");
    expect("fabric_state=2 fabric_status=3", "ok: fabric_not_ready");
    expect("fabric_state=3 fabric_summary=1", "ok");
    expect("fabric_state=3 fabric_summary=2", "failed: fabric_failed");
    expect("fabric_state=3 fabric_summary=3", "degraded: fabric_limited");
}

TEST(links_that_are_down_count_only_beside_a_like_card_with_more)
{
    begin();
    expect("nvlink0=0 nvlink1=0", "ok");
    expect("nvlink0=1 nvlink1=0", "ok");

    const char *other = nvml_gpu(1, "0000:02:00.0");
    machine_nvidia_card("0000:02:00.0", 1);
    put_in(other, "nvlink0", "1");
    put_in(other, "nvlink1", "1");
    expect("nvlink0=1 nvlink1=1", "ok");
    expect("nvlink0=0 nvlink1=0", "ok");
    expect("nvlink0=1 nvlink1=0 mig=1", "ok");
    expect("nvlink0=1 nvlink1=0", "degraded: peer_link_down");
    expect("nvlink0=0 nvlink1=0 fabric_state=3", "degraded: peer_link_down");
}

TEST(a_gpu_that_failed_to_start_once_and_answers_now_is_well)
{
    begin();
    kernel_says("NVRM: GPU " NVIDIA ": RmInitAdapter failed! (0x26:0x56:1)");
    ck_assert_str_eq(verdict_of(ASK), "ok");
    must("rm lib/*");
    ck_assert_str_eq(verdict_of(ASK), "failed: start_failed");
    assert_contains(run(ASK " health").out, "Not checked: what only a vendor's library knows");
}

TEST(a_memory_xid_is_over_when_nvml_has_no_count_and_no_demand)
{
    begin();
    kernel_says(XID(48));
    expect("ecc1=0 field230=0", "ok");
    expect("ecc1=0", "failed: memory_uncorrected");
    expect("field230=0", "failed: memory_uncorrected");
    expect("ecc1=1 field230=0", "failed: memory_uncorrected");
    expect("ecc1=0 field230=1", "failed: memory_uncorrected reset_required");
    expect("ecc1=0 field230=0 rows=1 rows_pending=1", "failed: memory_uncorrected remap_pending");
}

TEST(the_poll_notices_a_fault_and_the_reset_that_ends_it)
{
    const char *gpu = begin();

    put_in(gpu, "field230", "0");
    put_in(gpu, "ecc0", "0");
    put_in(gpu, "nvlink0", "1");
    put_in(gpu, "field38", "0");
    put_in(gpu, "field45", "0");
    put("c.conf", "[Poll]\nInterval = 50ms\nFastInterval = 50ms\nCheckInterval = 24h\n");
    daemon_start(HERE "hwprobed --config c.conf");
    subscribe();

    put_in(gpu, "field230", "1");
    await_verdict("failed: reset_required");
    kernel_says(XID(119));
    assert_rescanned("failed: reset_required firmware_fault");
    put_in(gpu, "field230", "0");
    await_verdict("ok");

    put_in(gpu, "ecc0", "5000");
    await_verdict("degraded: memory_error_rate");
    put_in(gpu, "field45", "90000");
    await_verdict("degraded: memory_error_rate peer_error_rate");
}
