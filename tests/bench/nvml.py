"""Eight H100s behind NVSwitches, on a stand-in for NVML that counts the calls."""
import shutil
from pathlib import Path

import trees

CARDS, LINKS = 8, 18
ANSWERS: dict[str, object] = {
    "name": "NVIDIA H100 80GB HBM3", "memory": 85520809984, "major": 9, "minor": 0, "mig": 0,
    "temp": 30, "margin": 57, "reasons": 0, "rows": 0, "fabric_state": 3, "fabric_summary": 1,
    "island": 1, "far_end_type": 2, "field91": LINKS, **{f"nvlink{n}": 1 for n in range(LINKS)},
}


def make(folder: Path) -> list[str]:
    """Returns the words that go before a command, for it to find that machine."""
    root = Path(trees.make(folder / "root"))
    trees.write(root, {"dev/nvidiactl": "", "dev/nvidia-uvm": "",
                       "sys/module/nvidia/version": "580.65.06"})
    for i in range(CARDS):
        bus_id = f"0000:{i + 1:02x}:00.0"
        trees.add_pci(root, bus_id, "10de:2330", "030200", "nvidia")
        trees.write(root, {f"dev/nvidia{i}": "",
                           f"proc/driver/nvidia/gpus/{bus_id}/information": f"Device Minor: {i}"})
        trees.write(folder / str(i), {**ANSWERS, "bus_id": bus_id, "node": i, "uuid": f"GPU-{i}"})
    library = Path(shutil.which("measure") or "").parent
    return ["env", f"UMOCKDEV_DIR={root}", "LD_PRELOAD=libumockdev-preload.so.0",
            f"LD_LIBRARY_PATH={library}", f"NVML_STAND_IN={folder}"]


def take_calls(folder: Path) -> int:
    """Those since the last time."""
    count = (folder / "calls").stat().st_size
    (folder / "calls").write_text("")
    return count
