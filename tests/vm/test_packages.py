"""The Debian packages."""
import json
import subprocess

from case import INSTALL, IRIS_XE, Case, from_release

LIBRARIES = "libhwprobe0 libhwprobe-dev libnccl-tuner-hwprobe"


class Packages(Case):
    def test_lintian_finds_no_error(self):
        changes, = self.packages.glob("*.changes")
        lintian = subprocess.run(["lintian", "--allow-root", "--fail-on", "error", changes],
                                 text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(lintian.returncode, 0, lintian.stdout)

    def test_each_library_is_in_its_own_package(self):
        self.sh("dpkg -i /opt/packages/lib*.deb")
        self.addCleanup(self.sh, f"dpkg -P {LIBRARIES}")
        owners = self.sh("""cd /usr/lib/x86_64-linux-gnu
                            dpkg -S "$PWD"/{libhwprobe.so.0,libhwprobe.so,pkgconfig/hwprobe.pc} \\
                                /usr/include/hwprobe.h "$PWD/libnccl-tuner-hwprobe.so" |
                                cut -d : -f 1""")
        self.assertEqual(owners.split(),
                         ["libhwprobe0"] + ["libhwprobe-dev"] * 3 + ["libnccl-tuner-hwprobe"])
        self.sh("""test -e /usr/share/bash-completion/completions/hwprobectl
                   test -e /usr/share/zsh/vendor-completions/_hwprobectl""")

    def test_the_python_module_is_in_its_own_package(self):
        self.assertEqual(self.sh("""for deb in /opt/packages/*.deb; do
                                        dpkg-deb --fsys-tarfile "$deb" | tar t |
                                            sed -n "/py.typed/s,^,$(dpkg-deb -f "$deb" Package) ,p"
                                    done"""),
                         "python3-hwprobe ./usr/lib/python3/dist-packages/hwprobe/py.typed")

    def test_an_upgrade_clears_the_old_path_units_and_stops_no_gated_unit(self):
        self.add_example("inference.service")
        self.sh("""systemctl enable inference; cd /etc/systemd/system
            printf '%s\\n' '[Path]' PathChanged=/run/hwprobe/tags/%i '[Install]' \\
                WantedBy=paths.target >/run/systemd/system/hwprobe-gate@.path
            systemctl daemon-reload; systemctl enable --now hwprobe-gate@big_gpu.path
            rm /run/systemd/system/hwprobe-gate@.path""")
        self.add_gpu()
        self.await_state("inference", "active")
        started = self.sh("systemctl show -p InvocationID inference")

        self.sh(INSTALL)
        self.assertEqual(self.sh("find /etc/systemd -name 'hwprobe*.path'"), "")
        self.assertEqual(
            self.sh("systemctl list-units --plain --no-legend --state=active 'hwprobe*.path'"), "")
        self.assertEqual(self.sh("systemctl show -p InvocationID inference"), started)
        self.await_state("inference", "active")

    def findings(self):
        report = json.loads(self.guest.attempt("hwprobectl --json health").stdout)
        return [[finding[key] for key in ("code", "subject", "count", "since_usec")]
                for finding in report["findings"]]

    @from_release("0.2.0")
    def test_an_upgrade_from_0_2_keeps_settings_gates_exports_findings_and_claims(self):
        metrics = "/var/lib/prometheus/node-exporter/hwprobe.prom"
        self.add_example("inference.service")
        self.addCleanup(self.sh, """systemctl disable --now hwprobe-export@prometheus
                                    rm -f /etc/hwprobe/hwprobe.conf""")
        self.sh("""printf '[Tags]\\nmine = x86_64\\n' >>/etc/hwprobe/hwprobe.conf
                   systemctl reload hwprobed
                   systemctl enable inference; systemctl enable --now hwprobe-export@prometheus""")
        self.add_gpu()
        bad = self.guest.plug(*IRIS_XE)
        self.await_state("inference", "active")
        self.wait(f"hwprobectl env id=pci-{bad}")
        self.sh(f"""echo 'i915 {bad}: [drm] *ERROR* Failed to reset chip' \\
                        >/sys/module/i915/parameters/say
                    systemd-run -q -u test-job -p User=nobody -p SupplementaryGroups=render \\
                        hwprobectl run id=pci-{self.gpu} -- sleep infinity""")
        self.wait(f"grep wedged {metrics}")
        self.wait("grep -x sleep /proc/$(systemctl show --value -p MainPID test-job)/comm")
        findings, started = self.findings(), self.show("inference test-job", "InvocationID")

        self.sh(f"{INSTALL} </dev/null")
        self.assertEqual(self.findings(), findings)
        self.sh("hwprobectl check mine")
        self.wait(f"grep hwprobe_config_errors {metrics}")
        self.sh(f"grep wedged {metrics}")
        self.assertIn("claimed", self.guest.attempt("hwprobectl run -- true").stderr)
        self.assertEqual(self.show("inference test-job", "InvocationID"), started)
        self.sh("systemctl stop test-job; hwprobectl run --timeout 60 -- true")
        self.assert_nothing_failed()

    def test_settings_have_a_folder_and_no_file_that_dpkg_would_ask_about(self):
        self.assertEqual(self.sh("dpkg -L hwprobe | grep ^/etc/hwprobe/"),
                         "/etc/hwprobe/hwprobe.conf.d")

    def test_purging_leaves_nothing_running(self):
        self.add_example("inference.service")
        self.sh("systemctl enable inference")
        self.sh("systemctl enable --now hwprobe-export@{env,ansible,nfd,prometheus}")
        self.add_gpu()
        self.await_state("inference", "active")
        self.sh("setpriv --reuid hwprobe touch /var/lib/hwprobe/kept")

        self.addCleanup(self.sh, INSTALL)
        self.sh("dpkg -P hwprobe")
        self.await_state("inference", "inactive")
        self.assertEqual(self.sh("systemctl list-units --plain --no-legend 'hwprobe*'"), "")
        self.assertEqual(self.sh("find /proc -maxdepth 1 -user hwprobe -ignore_readdir_race"), "")
        # What remains is the administrator's own link to the gated unit.
        left = self.sh("""shopt -s nullglob
            find /etc /var/lib/{prometheus*,hwprobe*} /run/hwprobe* -name 'hwprobe*'""")
        self.assertEqual(left, "/etc/systemd/system/hwprobe-gate@gpu.service.wants")
