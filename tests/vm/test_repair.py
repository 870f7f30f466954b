"""A card's way from a fault through its repair, as an operator sees it."""
import json
import subprocess
import tempfile
import uuid

from case import TOP, NvidiaCase, commands

METRICS = "/var/lib/prometheus/node-exporter/hwprobe.prom"
NVML_IS_LOADED = "grep -qs libnvidia-ml /proc/[0-9]*/maps"

# As nvidia-smi's reset does, it fails if the device is open. It asks for readings, which would
# load NVML, and looks until the export has been written twice.
RESET = f"""for round in 1 2; do
    touch /run/test-mark
    until [ {METRICS} -nt /run/test-mark ]; do
        hwprobectl export prometheus >/dev/null
        if {NVML_IS_LOADED} || ls -l /proc/[0-9]*/fd 2>/dev/null | grep /dev/nvidia; then
            echo 'In use by another client' >&2
            exit 1
        fi
    done
done
echo $1 >/sys/bus/pci/drivers/nvidia/unbind
echo $1 >/sys/bus/pci/drivers/nvidia/bind"""


class Repair(NvidiaCase):
    def assert_alerts(self, expected):
        """What the shipped rules raise if the exported file stays as it is for half an hour."""
        lines = (line.rpartition(" ") for line in self.sh(f"grep -v '^#' {METRICS}").splitlines())
        samples = [{"labels": labels, "value": 1} for labels in expected]
        with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
            json.dump({"rule_files": [str(TOP / "docs/fleet/hwprobe.rules.yml")], "tests": [{
                "interval": "1m",
                "input_series": [{"series": series, "values": f"{float(value):f}+0x30"}
                                 for series, _, value in lines],
                "promql_expr_test": [{"expr": "count by (alertname, subject) (ALERTS)",
                                      "eval_time": "30m", "exp_samples": samples}]}]}, file)
            file.flush()
            result = subprocess.run(["promtool", "test", "rules", file.name], check=False,
                                    capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def await_health(self, health):
        self.wait(f"""grep -Fx 'hwprobe_health{{state="{health}"}} 1' {METRICS}""")

    def test_a_failed_card_stops_its_worker_alone_is_reset_and_is_remembered(self):
        self.add_example("worker@.service")
        self.sh(commands("A worker on each device")[0])
        self.addCleanup(self.sh, "systemctl disable --now hwprobe-export@prometheus")
        self.sh("systemctl enable --now hwprobe-export@prometheus")
        self.add_card(0)  # too small for a worker
        bad, good = self.add_card(1), self.add_card(2)
        name = f"GPU-{uuid.uuid4()}"
        self.sh(f"echo {name} >/opt/nvml/1/uuid; systemctl reload hwprobed")
        self.wait(f"grep -F {name} {METRICS}")
        self.await_worker(bad)
        undisturbed = self.await_worker(good)
        self.await_health("ok")
        self.assert_alerts([])

        self.sh(f"echo 'NVRM: Xid (PCI:{bad[:-2]}): 48, pid=1, name=serve, DBE' "
                ">/sys/module/nvidia/parameters/say")
        self.await_state(f"worker@pci-{bad}", "inactive")
        self.assertNotEqual(self.guest.status(f"systemctl start worker@pci-{bad}"), 0)
        self.await_health("failed")
        self.assert_alerts([f'{{alertname="HwprobeFailed", subject="pci-{bad}"}}'])

        self.guest.write("/run/test-reset", RESET)
        self.assertIn("In use", self.guest.attempt(f"bash -e /run/test-reset {bad}").stderr)
        self.sh(f"hwprobectl inhibit -- bash -e /run/test-reset {bad}")
        self.await_worker(bad)
        self.assertEqual(self.await_worker(good), undisturbed)
        self.await_health("ok")
        self.assert_alerts([])
        self.assert_nothing_failed()

        self.guest.reboot()
        story, = (entry for entry in json.loads(self.sh(f"hwprobectl --json history pci-{bad}"))
                  if entry.get("uuid") == name and entry["code"] == "memory_uncorrected")
        self.assertIn("Xid 48", story["message"])
        self.assertEqual(story["cleared_by"], "reset")
        self.assertGreater(story["cleared_usec"], story["since_usec"])
