/* `hwprobectl doctor` on hwprobe's own set-up, and on a stand-in for libcuda. */
#include "tests/cli/diagnose/diagnose.h"
#include "tests/support/bus.h"

#define DOCTOR LIVE "hwprobectl doctor "

TEST(the_daemon_is_asked)
{
    machine_base();
    assert_results(findings(DOCTOR "daemon"), "warn");
    daemon_start("hwprobed --root m");
    ck_assert_str_eq(must("hwprobectl doctor daemon"),
                     "pass  daemon     hwprobed answers: the class is x86_cpu.\n\n"
                     "1 pass, 0 warn, 0 fail, 0 skip");
}

TEST(a_broken_configuration_fails_and_names_the_line)
{
    machine_base();
    put("c.conf", "[Tags]\nbig = cuda\n");
    assert_results(findings(DOCTOR "config --config c.conf"), "pass");
    put("c.conf", "[Tags]\ngpu = cuda\n");
    assert_results(findings(DOCTOR "config --config c.conf"), "warn");
    put("c.conf", "[Tags]\nbig = cuda\n[Prob]\nx = 1\n");

    const char *checks = findings(DOCTOR "config access --config c.conf");
    assert_results(checks, "fail skip");
    assert_contains(checks, "c.conf:4");
}

TEST(an_override_and_a_daemon_with_other_tags_warn)
{
    machine_base();
    must("hwprobectl profile --root m >p.json");
    assert_contains(findings("HWPROBE_PROFILE=p.json hwprobectl doctor config"), "from a file");
    assert_results(findings("HWPROBE_PROFILE=none.json hwprobectl doctor config"), "fail");

    put("c.conf", "[Tags]\nonly_in_the_daemon = cuda\n");
    daemon_start("hwprobed --root m --config c.conf");
    assert_contains(findings("hwprobectl doctor config"), "has changed since hwprobed");
}

TEST(gates_on_unknown_tags_fail)
{
    const char *command = "SYSTEMD_UNIT_PATH=$PWD/etc:$PWD/lib " DOCTOR "gates --config c.conf";

    machine_base();
    put("c.conf", "[Tags]\nbig = cuda\n");
    put_program("bin/systemctl", "echo active");
    put("lib/hwprobe-gate@.service", "[Unit]\nWants=hwprobe-gate@%i.path\n");
    put("lib/b.service", "[Service]\nExecStart=systemctl status hwprobe-gate@*.service\n");
    assert_results(findings(command), "skip");

    put("etc/a.service", "[Unit]\n# BindsTo=hwprobe-gate@old.service\r\n"
                         "BindsTo=hwprobe-gate@cuda.service hwprobe-gate@big.service\r\n");
    put("lib/a.service", "[Unit]\nBindsTo=hwprobe-gate@replaced.service\n");
    assert_results(findings(command), "pass");

    put("lib/a.service.d/gate.conf", "[Unit]\nAfter=hwprobe-gate@cdua.service\n");
    put_link("etc/b.target.wants/hwprobe-gate@huge.service", "/nowhere/hwprobe-gate@.service");

    const char *checks = findings(command);
    assert_jq(checks, "map(.result + \" \" + .subject) | join(\", \")", "fail huge, fail cdua");
    assert_contains(jq(checks, ".[1].message"), "a.service.d/gate.conf");
    assert_lacks(jq(checks, ".[0].cure"), "Did you mean");
    assert_contains(jq(checks, ".[1].cure"), "Did you mean \"cuda\"?");
}

TEST(gates_that_are_not_armed_fail)
{
    const char *command = "SYSTEMD_UNIT_PATH=$PWD/etc " DOCTOR "gates";
    static const char *const units[] = { "hwprobe-gates.service", "hwprobe-gate@.service",
                                         "hwprobe-gate@cuda.service" };

    machine_base();
    put("etc/a.service", "[Unit]\nBindsTo=hwprobe-gate@cuda.service\n");
    put_link("etc/hwprobe-gate@unused.service", "/dev/null");
    put_program("bin/systemctl", "echo active");
    assert_results(findings(command), "pass");

    FOREACH (unit, units) {
        put_link(format("etc/%s", *unit), "/dev/null");
        assert_jq(findings(command), "map(.result + \" \" + .subject) | join(\", \")",
                  format("fail %s", *unit));
        must("rm etc/%s", *unit);
    }

    put_program("bin/systemctl", "echo inactive; exit 3");
    assert_contains(findings(command), "hwprobe-gates.service is not running");
    must("rm etc/a.service");
    assert_results(findings(command), "skip");
    put_link("etc/hwprobe-device@.service.wants/worker@.service", "../worker@.service");
    assert_results(findings(command), "fail");
}

TEST(access_tells_the_machine_from_the_caller)
{
    machine_base();
    machine_pci("0000:01:00.0", "10de:2684", "030000", NULL);
    machine_amd_card("0000:03:00.0");
    daemon_start("hwprobed --root m");
    assert_results(findings(DOCTOR "access"), "warn pass");

    /* The caller's /dev is another than the daemon's, as in a container. */
    if (exists("/dev/kfd"))
        skip("this machine has a /dev/kfd of its own");
    const char *checks = findings("hwprobectl doctor access");
    assert_results(checks, "warn fail");
    assert_contains(jq(checks, ".[1].cure"), "--device /dev/");
}

static const char *try_cuda(const char *fault)
{
    machine_base();
    if (!exists("m/dev/nvidia0"))
        machine_nvidia_card("0000:0a:00.0", 0);
    return findings(format("CUDA_FAULT='%s' " WITH_CUDA DOCTOR "cuda%s", fault,
                           strstr(fault, "hang") ? " --timeout 4" : ""));
}

TEST(a_buffer_goes_to_each_device_and_back)
{
    const char *checks = try_cuda("");

    assert_results(checks, "pass pass");
    assert_jq(checks, ".[1].subject", "pci-0000:0b:00.0");
    assert_contains(checks, "(CUDA 12.4)");
    assert_results(try_cuda("cuMemcpyDtoH_v2 flip"), "pass fail");
    assert_results(try_cuda("cuMemcpyDtoH_v2 skip"), "fail fail");
}

TEST(cuda_errors_have_their_cures)
{
    const char *checks = try_cuda("cuInit 803");

    assert_results(checks, "fail");
    assert_contains(checks, "cuInit gave CUDA_ERROR_SYSTEM_DRIVER_MISMATCH (803)");
    assert_contains(checks, "Reboot");
    assert_contains(try_cuda("cuInit 999"), "modprobe -r nvidia_uvm");
    assert_contains(try_cuda("cuMemAlloc_v2 2"), "memory is full");
    assert_results(try_cuda("cuInit 100"), "fail");
    setenv("CUDA_VISIBLE_DEVICES", "", true);
    assert_results(try_cuda("cuInit 100"), "warn");
}

TEST(a_driver_that_hangs_or_crashes_fails)
{
    assert_contains(try_cuda("cuInit hang"), "The driver: the test did not end within 4 s");
    assert_contains(try_cuda("cuMemcpyHtoD_v2 crash"), "(pci-0000:0a:00.0): the test crashed");
}

TEST(cuda_is_missed_only_where_there_is_a_card)
{
    machine_base();
    assert_results(findings("CUDA_FAULT='cuInit 100' " WITH_CUDA DOCTOR "cuda"), "skip");
    put("lib/libcuda.so.1", "no library");
    assert_results(findings("LD_LIBRARY_PATH=lib " DOCTOR "cuda"), "skip");
    machine_nvidia_card("0000:0a:00.0", 0);
    assert_contains(findings("LD_LIBRARY_PATH=lib " DOCTOR "cuda"), "does not load");
}

static const char *try_peers(int devices, const char *fault)
{
    machine_base();
    return findings(format("CUDA_DEVICES=%d CUDA_FAULT='%s' " WITH_CUDA DOCTOR "peers%s", devices,
                           fault, strstr(fault, "hang") ? " --timeout 8" : ""));
}

TEST(each_pair_is_copied_both_ways)
{
    const char *checks = try_peers(3, "");

    assert_results(checks, "pass pass pass");
    assert_jq(checks, ".[2].subject", "pci-0000:0b:00.0 pci-0000:0c:00.0");
    assert_jq(checks,
              ".[0].message | test(\"0a:00.0 to .*0b:00.0: [0-9.]+ GB/s there and [0-9.]+ back, "
              "direct\")",
              "true");
    assert_contains(jq(checks, ".[1].message"), "through RAM");
    assert_results(try_peers(1, ""), "skip");
    assert_results(try_peers(2, "cuInit 100"), "skip");
}

TEST(a_pair_that_corrupts_fails_and_the_others_pass)
{
    const char *checks = try_peers(3, "cuMemcpyPeer flip");

    assert_results(checks, "fail pass pass");
    assert_contains(checks, "from pci-0000:0b:00.0 to pci-0000:0a:00.0 arrived changed");
    assert_results(try_peers(2, "cuMemcpyPeer skip"), "fail");
    assert_contains(try_peers(2, "cuMemcpyPeer 719"), "cuMemcpyPeer gave");
}

TEST(a_pair_that_hangs_is_named)
{
    const char *checks = try_peers(3, "cuMemcpyPeer hang");

    assert_results(checks, "fail");
    assert_contains(checks, "from pci-0000:0b:00.0 to pci-0000:0a:00.0 did not end within 8 s");
}

TEST(a_driver_that_has_failed_is_not_tried_again_for_peers)
{
    machine_base();
    assert_results(findings("CUDA_FAULT='cuInit 803' " WITH_CUDA DOCTOR "cuda peers"), "fail skip");
}

TEST(the_installed_helper_is_found)
{
    machine_base();
    must("mkdir libexec && cp $BUILD/hwprobe-cuda libexec");
    assert_results(findings("HWPROBE_LIBEXEC_DIR=$PWD/libexec " WITH_CUDA DOCTOR "cuda"),
                   "pass pass");
    assert_contains(findings("HWPROBE_LIBEXEC_DIR=$PWD " WITH_CUDA DOCTOR "cuda"), "is missing");
}

TEST(bad_arguments_are_refused)
{
    assert_refused(run("hwprobectl doctor cdua"), 2, "no check \"cdua\"; there are: sleep");
    assert_refused(run("hwprobectl doctor --root m cuda"), 2, "on this machine");
    assert_refused(run("hwprobectl doctor --root m"), 1, "snapshot");
    assert_refused(run("hwprobectl doctor --profile p.json"), 2, "this machine or --root");
    assert_refused(run("hwprobectl doctor --timeout 0"), 2, "a time from 1ms up");
}
