"""The daemon as a service of the system, on each of the two buses."""
import re

from case import INSTALL, IRIS_XE, NAME, NOBODY, OBJECT, TOP, Case, OnBroker


class Service(Case):
    def in_sandbox(self, command):
        """Runs a command in a copy of the daemon's unit."""
        self.sh(f"""sed -E -e '/^(BusName|Restart|Watchdog|Runtime|ExecReload|Wants)/d' \\
                        -e 's/^Type=.*/Type=oneshot/' -e 's|^ExecStart=.*|ExecStart={command}|' \\
                        "$(systemctl show --value -p FragmentPath hwprobed)" \\
                        >/etc/systemd/system/test-sandbox.service
                    systemctl daemon-reload""")
        return self.guest.status("systemctl start test-sandbox")

    def test_it_runs_as_its_own_user_with_no_capabilities(self):
        status = self.sh(f"cat /proc/{self.show('hwprobed', 'MainPID')}/status")
        self.assertRegex(status, rf"\nUid:(\t{self.sh('id -u hwprobe')}){{4}}\n")
        self.assertEqual(re.findall(r"\nCap\w+:\t(\w+)", status), ["0" * 16] * 5)

    def test_its_exposure_is_low(self):
        stated = re.search(r"exposure of (\d)\.(\d) ", (TOP / "docs/systemd.md").read_text())
        self.assertLessEqual(tenths := int(stated[1] + stated[2]), 15)
        self.sh(f"systemd-analyze security --threshold={tenths} hwprobed")
        self.sh("systemd-analyze security --threshold=15 hwprobe-gates "
                "hwprobe-{gate,device}@gpu")

    def test_the_units_verify(self):
        self.assertEqual(self.sh("""cd /; systemd-analyze verify --man=no hwprobed.service \\
            hwprobe-gates.service hwprobe-gate@gpu.service \\
            hwprobe-{device,nvidia-nodes}@0.service 2>&1"""), "")

    def test_the_sandbox_hides_nothing_that_the_probes_read(self):
        self.add_gpu()
        self.sh("hwprobectl wait gpu --timeout 120; mkdir -p /lib/firmware/test")
        # Opening the render node for writing is the very check behind KFD's topology files.
        self.assertEqual(self.in_sandbox("dd if=/dev/null of=/dev/dri/renderD128"), 0)
        self.assertEqual(self.in_sandbox("ls /proc/cmdline /proc/driver/rtc /lib/firmware/test "
                                         "/sys/module/i915/initstate /run/udev/control"), 0)
        self.assertNotEqual(self.in_sandbox("ls /no/such/file"), 0)

    def test_a_blacklisted_module_is_diagnosed_from_inside_the_sandbox(self):
        path = "/etc/modprobe.d/test.conf"
        self.addCleanup(self.sh, f"rm -f {path}")
        card = self.guest.plug(*IRIS_XE)

        def diagnosis():
            self.sh("systemctl restart hwprobed")
            return self.accelerator(card)

        # That it knows the module to be installed shows that it sees /lib/modules.
        self.assertEqual(diagnosis()["cause"], "module_not_loaded")
        self.sh(f"mkdir -p /etc/modprobe.d; echo blacklist i915 >{path}")
        device = diagnosis()
        self.assertEqual(device["cause"], "blacklisted")
        self.assertIn(path, device["reason"])

    def test_a_node_that_only_the_daemon_may_not_open_is_no_fault(self):
        self.add_gpu()
        self.sh("hwprobectl wait gpu --timeout 120; chmod 600 /dev/dri/renderD128")
        self.sh("systemctl restart hwprobed; test -e /run/hwprobe/tags/gpu; hwprobectl check gpu")
        self.assertNotIn("reason_code", self.accelerator(self.gpu))

    def test_reload_takes_new_settings_in_place(self):
        daemon = self.show("hwprobed", "InvocationID")
        self.guest.write("/etc/hwprobe/hwprobe.conf.d/test.conf", "[Tags]\ncool = thermal<hot")
        self.sh("systemctl reload hwprobed")
        self.wait("test -e /run/hwprobe/tags/cool")
        self.assertEqual(self.show("hwprobed", "InvocationID"), daemon)

    def test_reload_fails_on_a_typo_and_keeps_the_old_settings(self):
        path = "/etc/hwprobe/hwprobe.conf.d/test.conf"
        self.configure("[Tags]\nold = x86_64")
        daemon = self.show("hwprobed", "InvocationID")
        self.guest.write(path, "[Tags]\nnew = x86_64\n[Poll]\nIntreval = 5s")
        self.assertNotEqual(self.guest.status("systemctl reload hwprobed"), 0)
        self.wait(f"journalctl -b -u hwprobed | grep -F {path}:4")
        self.sh(f"busctl call {OBJECT} Rescan; cd /run/hwprobe/tags; test -e old -a ! -e new")
        self.assertEqual(self.show("hwprobed", "InvocationID"), daemon)

    def test_the_watchdog_is_fed_and_ends_a_stuck_daemon(self):
        self.guest.write("/etc/systemd/system/hwprobed.service.d/watchdog.conf",
                         "[Service]\nWatchdogSec=8s\nWatchdogSignal=KILL")
        self.sh("systemctl daemon-reload; systemctl restart hwprobed")
        daemon = self.show("hwprobed", "InvocationID")
        stamp = "systemctl show --value -p WatchdogTimestampMonotonic hwprobed"
        self.wait(f'[ "$({stamp})" -gt {int(self.sh(stamp)) + 10**6} ]')
        self.assertEqual(self.show("hwprobed", "InvocationID"), daemon)
        self.sh("systemctl kill -s STOP hwprobed")
        self.await_new_daemon(daemon)


class OnDbusDaemon(Case):
    program = "dbus-daemon"

    def test_installing_starts_it(self):
        self.assertIn(self.program, self.show("dbus", "ExecStart"))
        # Without its account, so that the bus meets the policy before the user that it names.
        self.sh(f"dpkg -P hwprobe; userdel hwprobe; systemctl reload dbus; {INSTALL}")
        self.assertEqual(self.show("hwprobed", "ActiveState"), "active")
        self.assertEqual(self.show("hwprobed", "NRestarts"), "0")

    def test_an_unprivileged_call_activates_it(self):
        self.sh("systemctl stop hwprobed")
        self.assertEqual(self.sh(f"{NOBODY} busctl get-property {OBJECT} HardwareClass"),
                         's "x86_cpu"')
        self.await_state("hwprobed", "active")

    def test_an_unprivileged_caller_cannot_take_the_name(self):
        self.sh("systemctl stop hwprobed")
        request = f"busctl call org.freedesktop.DBus / org.freedesktop.DBus RequestName su {NAME} 4"
        self.assertIn("Access denied", self.guest.attempt(f"{NOBODY} {request}").stderr)
        self.assertEqual(self.sh(request), "u 1")

    def test_it_comes_back_after_the_bus_restarts(self):
        for restart in "restart dbus.service", "restart dbus.socket":
            daemon = self.show("hwprobed", "InvocationID")
            self.sh(f"systemctl {restart}")
            self.await_new_daemon(daemon)
            self.sh(f"{NOBODY} busctl --auto-start=no call {OBJECT} Rescan")


class OnDbusBroker(OnBroker, OnDbusDaemon):
    program = "dbus-broker"
