"""A gate starts its units when its tag comes, and at no other time."""
from case import INSTALL, Case, OnBroker, from_release

TAGS = [f"tag{number}" for number in range(12)]
GATED = """[Unit]
BindsTo=hwprobe-gate@%i.service
After=hwprobe-gate@%i.service
[Install]
WantedBy=hwprobe-gate@%i.service
[Service]
"""


def each(pattern, tags):
    return " ".join(pattern.format(tag) for tag in tags)


class GatedUnits(Case):
    """test-job@TAG notes each run and ends. test-server@TAG goes on running."""

    def define(self, tags):
        self.guest.write("/etc/hwprobe/hwprobe.conf.d/test.conf",
                         "[Tags]\n" + "\n".join(f"{tag} = x86_64" for tag in tags))
        self.sh("systemctl reload hwprobed")
        self.wait(f"cd /run/hwprobe/tags; ls {each('{}', tags)}")

    def enable(self, tags):
        self.guest.write("/etc/systemd/system/test-job@.service",
                         GATED + "Type=oneshot\nExecStart=/bin/echo %i\n"
                                 "StandardOutput=append:/run/runs")
        self.guest.write("/etc/systemd/system/test-server@.service",
                         GATED + "ExecStart=/bin/sleep infinity")
        self.sh(f": >/run/runs; systemctl enable {each('test-job@{0} test-server@{0}', tags)}")

    def await_servers(self, tags):
        units = each("test-server@{}", tags)
        self.wait(f'[ "$(systemctl is-active {units} | uniq)" = active ]')

    def assert_settles(self, runs, servers):
        self.await_no_jobs()
        self.assertCountEqual(self.sh("cat /run/runs").split(), runs)
        self.assertCountEqual(self.active("test-server"), servers)


class Starts(GatedUnits):
    def test_a_dozen_gates_start_nothing_again(self):
        self.enable(TAGS)
        self.define(TAGS)
        self.await_servers(TAGS)
        self.sh("systemctl stop 'test-server@*'")
        for event in ("daemon-reload", "daemon-reload", "daemon-reexec", "restart hwprobed",
                      "restart hwprobe-gates", "reload hwprobe-gates", "restart test-server@tag0"):
            self.sh(f"systemctl {event}")
            self.assert_settles(runs=TAGS, servers=["tag0"] if "tag0" in event else [])

    def test_a_tag_of_the_configuration_needs_no_arming(self):
        self.enable(["mine", "absent"])
        self.define(["mine"])
        self.await_servers(["mine"])
        self.assert_settles(runs=["mine"], servers=["mine"])
        self.define(["other"])
        self.await_state("hwprobe-gate@mine", "inactive")
        self.assert_settles(runs=["mine"], servers=[])

    def test_a_reload_starts_what_was_enabled_since(self):
        self.define(["mine"])
        self.enable(["mine"])
        self.sh("systemctl reload hwprobe-gates")
        self.await_servers(["mine"])
        self.assert_settles(runs=["mine"], servers=["mine"])

    def test_own_gates_survive_removing_and_installing_again(self):
        self.enable(["mine"])
        self.define(["mine"])
        self.await_servers(["mine"])
        try:
            self.sh("dpkg -r hwprobe")
            self.assert_settles(runs=["mine"], servers=[])
        finally:
            self.sh(INSTALL)
        self.await_servers(["mine"])
        self.assert_settles(runs=["mine"] * 2, servers=["mine"])

    def test_doctor_fails_a_gate_that_cannot_open(self):
        self.enable(["avx512"])
        self.assertRegex(self.sh("hwprobectl doctor gates"), "^pass")
        self.addCleanup(self.sh, "systemctl start hwprobed")
        self.sh("systemctl stop 'hwprobe-gates*'")
        self.assertRegex(self.guest.attempt("hwprobectl doctor gates").stdout, "^fail.*not armed")


class StartsOnBroker(OnBroker, Starts):
    pass


class GatesService(GatedUnits):
    """hwprobe-gates.service itself."""

    def test_a_gate_that_is_stopped_while_its_tag_holds_opens_again(self):
        self.enable(["mine"])
        self.define(["mine"])
        self.await_servers(["mine"])
        self.guest.status("systemctl stop hwprobe-gate@mine")
        self.await_servers(["mine"])
        self.assert_settles(runs=["mine"] * 2, servers=["mine"])

    def test_what_changed_while_it_was_down_is_made_up_for(self):
        self.enable(["goes", "stays", "comes"])
        self.define(["goes", "stays"])
        self.await_servers(["goes", "stays"])
        self.sh("systemctl kill -s STOP hwprobe-gates")
        self.define(["stays", "comes"])
        self.sh("systemctl kill -s KILL hwprobe-gates")
        self.await_servers(["comes"])
        self.assert_settles(runs=["goes", "stays", "comes"], servers=["stays", "comes"])

    def test_a_masked_gate_holds_up_no_other(self):
        self.enable(["masked", "other"])
        self.addCleanup(self.sh, "systemctl unmask hwprobe-gate@masked")
        self.sh("systemctl mask hwprobe-gate@masked")
        self.define(["masked", "other"])
        self.await_servers(["other"])
        self.assert_settles(runs=["other"], servers=["other"])

    def test_it_is_the_only_process_and_sleeps_while_other_units_change(self):
        service = self.show("hwprobe-gates", "MainPID")
        self.assertEqual(self.sh("cat /sys/fs/cgroup/system.slice/{,*/}hwprobe-gate*/cgroup.procs"
                                 " 2>/dev/null || :"), service)
        self.wait(f"grep poll /proc/{service}/wchan")
        switches = f"grep ctxt_switches /proc/{service}/status"
        before = self.sh(switches)
        self.sh("systemd-run -q --wait true; systemctl daemon-reload; hwprobectl profile")
        self.assertEqual(self.sh(switches), before)


class Upgrade(GatedUnits):
    @from_release("0.1.0")
    def test_from_the_first_release_nothing_is_bounced(self):
        tags = ["gpu", *TAGS[:6]]
        self.enable(tags)
        self.sh(f"systemctl enable --now {each('hwprobe-gate@{}.path', tags[1:])}")
        self.define(tags[1:])
        self.add_gpu()
        self.await_servers(tags)
        self.sh(f"systemctl stop {each('test-server@{}', tags[2:])}")
        running = each("test-server@{}", tags[:2])
        invocations = self.show(running, "InvocationID")

        self.sh(f"{INSTALL}; systemctl daemon-reload")
        self.assert_settles(runs=tags, servers=tags[:2])
        self.assertEqual(self.show(running, "InvocationID"), invocations)

        self.remove_gpu()
        self.await_state("hwprobe-gate@gpu", "inactive")
        self.add_gpu()
        self.await_servers(["gpu"])
        self.assert_settles(runs=[*tags, "gpu"], servers=tags[:2])
        self.assert_nothing_failed()
