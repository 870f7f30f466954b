"""What the tests in the guest share. Each finds the package installed, and leaves it so."""
import functools
import json
import pathlib
import re
import time
import unittest

from guest import PATIENCE, GuestLost

TOP = pathlib.Path(__file__).resolve().parents[2]
NAME = "org.hwprobe.Probe1"
OBJECT = f"{NAME} /org/hwprobe/Probe1 {NAME}"
NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"
INSTALL = "dpkg -i /opt/packages/hwprobe_*.deb"

IRIS_XE = 0x8086, 0x46a6, 0x030000
MI300X = 0x1002, 0x74a1, 0x120000
H100 = 0x10de, 0x2330, 0x030200

# With these, a change can reach the daemon only as an event.
NO_POLLING = "[Poll]\nInterval = 1h\nFastInterval = 1h\nCheckInterval = 1h"


def examples():
    """The files that docs/systemd.md prints, by path."""
    page = (TOP / "docs/systemd.md").read_text()
    return dict(re.findall(r"^```ini\n# ([/~]\S+)\n(.*?)^```", page, re.M | re.S))


def commands(heading):
    """The lines of the first shell example under that heading of docs/systemd.md."""
    section = (TOP / "docs/systemd.md").read_text().split(f"# {heading}\n")[1]
    return re.search(r"^```sh\n(.*?)^```", section, re.M | re.S)[1].splitlines()


def from_release(version):
    """The test begins with that release installed. It is built only if such a test is run."""
    def decorate(test):
        @functools.wraps(test)
        def begin_there(self):
            if version not in self.releases:
                self.skipTest(f"this checkout's history lacks release {version}")
            self.addCleanup(self.sh, INSTALL)
            self.sh(f"dpkg -P hwprobe; dpkg -i /opt/release-{version}.deb")
            test(self)
        begin_there.release = version
        return begin_there
    return decorate


class Case(unittest.TestCase):
    guest = None
    packages = None
    releases = []
    lost = False

    def setUp(self):
        if Case.lost:
            self.fail("an earlier test lost the guest")
        self.sh, self.wait = self.guest.run, self.guest.wait
        self.seen = 0
        self.gpu = None
        self.addCleanup(self.restore)

    def restore(self):
        try:
            self.guest.unplug_all()
            self.guest.set_temperature(40)
            self.sh("/opt/restore")
        except GuestLost:
            Case.lost = True
            raise

    def configure(self, text):
        self.guest.write("/etc/hwprobe/hwprobe.conf.d/test.conf", text)
        self.sh("systemctl restart hwprobed")

    def add_example(self, name):
        (path, text), = (item for item in examples().items() if item[0].endswith(f"/{name}"))
        self.guest.write(path, text)

    def show(self, unit, name):
        return self.sh(f"systemctl show --value -p {name} {unit}")

    def await_state(self, unit, state):
        self.wait(f"systemctl show --value -p ActiveState {unit} | grep -x {state}")

    def await_no_jobs(self):
        self.wait('test -z "$(systemctl list-jobs --no-legend)"')

    def active(self, template):
        """The names of its instances that are active."""
        units = self.sh(f"systemctl list-units --plain --no-legend --state=active '{template}@*'")
        return re.findall(r"^\S+@(\S+)\.service ", units, re.M)

    def await_new_daemon(self, old_invocation):
        self.wait(f'[ "$(systemctl show --value -p InvocationID hwprobed)" != {old_invocation} ]')
        self.await_state("hwprobed", "active")

    def assert_nothing_failed(self):
        self.assertEqual(self.sh("systemctl list-units --failed --plain --no-legend"), "")

    def add_gpu(self):
        """The first time, plugs one in and loads its driver. After that, binds it again."""
        if self.gpu:
            self.sh(f"echo {self.gpu} >/sys/bus/pci/drivers/i915/bind")
        else:
            self.gpu = self.guest.plug(*IRIS_XE)
            self.sh("modprobe i915")

    def remove_gpu(self):
        self.sh(f"echo {self.gpu} >/sys/bus/pci/drivers/i915/unbind")

    def accelerator(self, bus_id):
        devices = json.loads(self.sh("hwprobectl --machine --json accelerators"))
        return next(device for device in devices if device["id"] == f"pci-{bus_id}")

    def subscribe(self):
        """Starts an unprivileged subscriber, and returns once it is on the bus."""
        self.sh(""": >/run/events
                   systemd-run -q -u test-monitor -p User=nobody \\
                       -p StandardOutput=truncate:/run/events \\
                       hwprobectl monitor --json --since 0""")
        self.wait("busctl list --unique --no-legend | grep test-monitor.service")

    def await_event(self, **wanted):
        """The subscriber's next event that has these values."""
        deadline = time.monotonic() + PATIENCE
        while True:
            lines = self.sh("cat /run/events").splitlines()
            for line in (line for line in lines[self.seen:] if line.endswith("}")):
                self.seen += 1
                if wanted.items() <= (event := json.loads(line)).items():
                    return event
            self.assertLess(time.monotonic(), deadline, f"no {wanted} in:\n" + "\n".join(lines))
            time.sleep(0.2)


class NvidiaCase(Case):
    """With a late NVIDIA driver and the stand-in for NVML."""

    def setUp(self):
        super().setUp()
        self.guest.write("/etc/systemd/system/hwprobed.service.d/nvml.conf",
                         "[Service]\nEnvironment=NVML_STAND_IN=/opt/nvml")
        # Until there are nodes NVML fails, as it does for a process that may not make them.
        self.guest.write("/opt/nvml/init", "9")
        self.sh("systemctl daemon-reload")
        self.configure(NO_POLLING)

    def add_card(self, index):
        """The driver gives card 0 the minor 4 and so 4 GB, and card 1 the minor 8 and 8 GB."""
        minor = 4 * (index + 1)
        # The size is read from a device of the late driver, so NVML has to be able to open that.
        self.sh(f"""mkdir /opt/nvml/{index}; cd /opt/nvml/{index}
                    echo {minor} >node; echo 9 >major; echo 0000:0{index + 1}:00.0 >bus_id
                    echo 0 >minor; mknod -m 666 memory c 195 {minor}""")
        card = self.guest.plug(*H100)
        self.sh("modprobe nvidia")
        return card

    def await_worker(self, card):
        unit = f"worker@pci-{card}"
        self.wait(f"systemctl show --value -p SubState {unit} | grep -x running")
        return self.show(unit, "InvocationID")


class OnBroker:
    """Mixed in, runs a class's tests with dbus-broker as the system bus."""

    @classmethod
    def setUpClass(cls):
        cls.switch_bus("enable")

    @classmethod
    def tearDownClass(cls):
        cls.switch_bus("disable")

    @classmethod
    def switch_bus(cls, verb):
        # A unit that is still starting may call the daemon, which would cancel its stop.
        cls.guest.wait('test -z "$(systemctl list-jobs --no-legend)"')
        cls.guest.run(f"""systemctl stop hwprobed dbus.socket dbus.service
                          systemctl {verb} dbus-broker
                          systemctl start dbus.service hwprobed""")
