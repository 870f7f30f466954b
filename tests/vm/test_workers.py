"""A worker on each device, as docs/systemd.md prints it."""
from case import IRIS_XE, NvidiaCase, commands


class Workers(NvidiaCase):
    def variables(self, card):
        process = self.show(f"worker@pci-{card}", "MainPID")
        return set(self.sh(f"tr '\\0' '\\n' </proc/{process}/environ").splitlines())

    def test_each_matching_card_has_a_worker_of_its_own(self):
        small, first = self.add_card(0), self.add_card(1)
        self.wait(f"hwprobectl check 'has(id=pci-{first} mem>=8G)'")
        self.await_state(f"hwprobe-working@pci-{first}", "active")
        self.add_example("worker@.service")
        line, = commands("A worker on each device")
        self.sh(line)
        invocation = self.await_worker(first)

        second = self.add_card(2)
        self.await_worker(second)
        self.gpu = self.guest.plug(*IRIS_XE)
        self.sh("modprobe i915")
        self.await_state(f"hwprobe-device@pci-{self.gpu}", "active")
        self.await_no_jobs()
        self.assertCountEqual(self.active("worker"), [f"pci-{first}", f"pci-{second}"])
        self.assertEqual(self.show(f"worker@pci-{small}", "Result"), "exec-condition")

        own = [{line for line in self.variables(card) if line.startswith("CUDA_VISIBLE_DEVICES=")}
               for card in (first, second)]
        self.assertEqual([len(lines) for lines in own], [1, 1])
        self.assertNotEqual(*own)

        self.guest.unplug(second)
        self.await_state(f"worker@pci-{second}", "inactive")
        self.assertEqual(self.await_worker(first), invocation)

        self.sh(f"""systemctl stop worker@pci-{first}
                    systemctl daemon-reload; systemctl restart hwprobed; {line}""")
        self.await_no_jobs()
        self.assertEqual(self.active("worker"), [])
        self.assert_nothing_failed()

    def test_a_skipped_worker_starts_when_the_facts_arrive_and_a_stopped_one_does_not(self):
        self.add_example("worker@.service")
        self.sh(commands("A worker on each device")[0])
        late, stopped = self.add_card(0), self.add_card(1)
        self.await_worker(stopped)
        self.wait(f"systemctl show --value -p Result worker@pci-{late} | grep -x exec-condition")
        self.sh(f"systemctl stop worker@pci-{stopped}; systemctl daemon-reload")

        self.sh("""cd /opt/nvml; rm 0/memory 1/memory; echo 16000000000 | tee 0/memory 1/memory
                   systemctl reload hwprobed""")
        self.await_worker(late)
        self.wait(f"hwprobectl check 'has(id=pci-{stopped} mem>=16G)'")
        self.await_no_jobs()
        self.assertEqual(self.active("worker"), [f"pci-{late}"])
        self.assert_nothing_failed()
