"""A real RDMA device of the kernel's, on a link that carries nothing."""
import json

from case import OBJECT, Case

GATE = "hwprobe-gate@rdma.service"


class Ports(Case):
    def findings(self):
        report = json.loads(self.guest.attempt("hwprobectl --json health").stdout)
        return [(finding["code"], finding["subject"]) for finding in report["findings"]]

    def test_a_link_that_goes_down_closes_the_rdma_gate_and_is_a_finding(self):
        self.addCleanup(self.sh, "rdma link delete rxe0; ip link delete fabric0")
        self.assertEqual(self.show(GATE, "ActiveState"), "inactive")
        self.sh("""modprobe -a dummy rdma_rxe
                   ip link add fabric0 up type dummy
                   rdma link add rxe0 type rxe netdev fabric0""")
        self.await_state(GATE, "active")
        nic, = json.loads(self.sh("hwprobectl get nics"))
        self.assertEqual((nic["name"], nic["kind"], nic["ports"][0]["state"]),
                         ("rxe0", "roce", "active"))

        self.sh("ip link set fabric0 down")
        self.await_state(GATE, "inactive")
        self.assertEqual(self.findings(), [])
        self.wait("! hwprobectl health")
        self.assertEqual(self.findings(), [("port_down", "rdma-rxe0")])

        self.sh("hwprobectl inhibit -- ip link set fabric0 up")
        self.await_state(GATE, "active")
        self.assertEqual(self.findings(), [])
        fault, = json.loads(self.sh("hwprobectl --json history rdma-rxe0"))
        self.assertEqual((fault["code"], fault["cleared_by"]), ("port_down", "gone"))

        # The kernel warns at each query of such a port, so a poll must not make one.
        warnings = self.sh("dmesg | grep -c 'speed is unknown'")
        self.sh(f"busctl call {OBJECT} Rescan")
        self.assertEqual(self.sh("dmesg | grep -c 'speed is unknown'"), warnings)
        self.assert_nothing_failed()
