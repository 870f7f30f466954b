"""The machine of the soak: steady Radeons, GeForces and NICs that are not, and a slot."""
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))
import readings  # noqa: E402
import trees  # noqa: E402

STEADY = [f"pci-0000:{i + 1:02x}:00.0" for i in range(readings.CARDS)]
STEADY_READING = {"busy_percent": 50, "mem_used_bytes": 1 << 30, "power_mw": 300000}
NOISY = "pci-0000:20:00.0"
FITFUL = "pci-0000:21:00.0"  # NVML hangs on it for a moment, or loses it
STUCK = "pci-0000:22:00.0"  # NVML hangs on it until it is given up
GEFORCES = [NOISY, FITFUL, STUCK]
PLUGGED = "pci-0000:30:00.0"
FLAPPING, AILING = NICS = ["pci-0000:80:00.0", "pci-0000:81:00.0"]
NEAREST = "pci-0000:40:00.0"  # to the cards, whose nearest_nics so stay as they are
ACTIVE, DOWN = "4: ACTIVE", "1: DOWN"
FAST, SLOW = "400 Gb/sec (4X NDR)", "100 Gb/sec (1X NDR)"

# Priority and text. None says that a steady card is ill: 11 is a line that a program wrote.
CHATTER = [
    (4, "NVRM: Xid (PCI:0000:20:00): 13, pid={n}, name=job{n}, Graphics Exception"),
    (4, "NVRM: Xid (PCI:0000:20:00): 31, pid={n}, name=job{n}, MMU Fault"),
    (6, "amdgpu 0000:01:00.0: amdgpu: SMU is resumed successfully!"),
    (11, "amdgpu 0000:01:00.0: amdgpu: GPU reset({n}) failed"),
    (6, "job[{n}]: segfault at 0 ip 0 sp 0 error 4 in libc.so.6"),
    (6, "usb 1-1: new high-speed USB device number {n} using xhci_hcd"),
]
LAST_WORDS = (3, "NVRM: Xid (PCI:0000:20:00): 119, pid=1, name=job, Timeout waiting for GSP")


def folder_of(device: str) -> str:
    bridge = "80" if device in NICS else "00"
    return f"sys/devices/pci0000:{bridge}/" + device.removeprefix("pci-")


def replace(path: Path, value: object) -> None:
    """In one step, as the kernel's files change."""
    trees.write(path.parent, {"new": value})
    path.with_name("new").rename(path)


class Machine:
    """The tree is FOLDER/m, and what the stand-in for NVML answers is in FOLDER/nvml."""

    def __init__(self, folder: Path) -> None:
        self.root, self.nvml, self.lines = folder / "m", folder / "nvml", 0
        readings.make_tree(self.root)
        trees.write(self.root, {
            "sys/module/nvidia/version": "550.90.07", "proc/sys/kernel/random/boot_id": "soak",
            "dev/nvidiactl": "", "dev/nvidia-uvm": "", "dev/kmsg": "",
        })
        for minor, card in enumerate(GEFORCES):
            self.add_geforce(card, minor)
        for number, nic in enumerate([*NICS, NEAREST]):
            self.add_nic(nic, f"mlx5_{number}")
        for link in [path for path in self.root.rglob("*") if path.is_symlink()]:
            if (target := os.readlink(link)).startswith("/"):
                link.unlink()
                self.link(link, target)

    def link(self, path: Path, target: str) -> None:
        """Relative, since under umockdev the kernel follows it."""
        trees.link(path, os.path.relpath(self.root / target.lstrip("/"), path.parent))

    def add_function(self, device: str, driver: str, files: dict[str, object]) -> None:
        folder = folder_of(device)
        trees.write(self.root / folder, files)
        trees.link(self.root / folder / "driver", f"/sys/bus/pci/drivers/{driver}")
        trees.link(self.root / "sys/bus/pci/devices" / Path(folder).name, "/" + folder)

    def add_geforce(self, card: str, minor: int) -> None:
        bus_id = card.removeprefix("pci-")
        self.add_function(card, "nvidia",
                          {"vendor": "0x10de", "device": "0x2684", "class": "0x030000"})
        trees.write(self.root, {
            f"proc/driver/nvidia/gpus/{bus_id}/information": f"Device Minor: {minor}",
            f"dev/nvidia{minor}": "",
        })
        trees.write(self.nvml / str(minor), {
            "bus_id": bus_id, "name": "NVIDIA GeForce RTX 4090", "node": minor, "major": 8,
            "minor": 9, "memory": 24 << 30, "used": 1 << 30, "busy": 50, "temp": 40, "reasons": 0,
        })

    def add_nic(self, nic: str, name: str) -> None:
        self.add_function(nic, "mlx5_core",
                          {"vendor": "0x15b3", "device": "0x1021", "class": "0x020700"})
        folder = f"{folder_of(nic)}/infiniband/{name}"
        trees.write(self.root / folder / "ports/1", {
            "link_layer": "InfiniBand", "state": ACTIVE, "rate": FAST,
            "counters/link_downed": 0, "counters/symbol_error": 0,
        })
        trees.link(self.root / folder / "device", "/" + folder_of(nic))
        trees.link(self.root / "sys/class/infiniband" / name, "/" + folder)

    def set_port(self, nic: str, name: str, value: str) -> None:
        replace(self.root / f"sys/class/infiniband/mlx5_{NICS.index(nic)}/ports/1" / name, value)

    def set_nvml(self, card: str, name: str, value: object) -> None:
        replace(self.nvml / str(GEFORCES.index(card)) / name, value)

    def set_plugged(self, is_plugged: bool) -> None:
        # The first link is the whole device. The node is what tells the daemon.
        for name in "sys/bus/pci/devices/" + PLUGGED.removeprefix("pci-"), "dev/hailo0":
            if is_plugged:
                self.link(self.root / name, "/card")
            else:
                (self.root / name).unlink()

    def log(self, entries: list[tuple[int, str]]) -> None:
        with (self.root / "dev/kmsg").open("a") as log:
            for priority, text in entries:
                self.lines += 1
                log.write(f"{priority},{self.lines},{self.lines}000,-;"
                          f"{text.format(n=self.lines)}\n")
