"""What readings cost. As root it runs in a mount namespace, where a made-up tree is /sys."""
import os
import shlex
import subprocess
import time
from pathlib import Path

import trees

CARDS, PROCESSES, SECONDS = 8, 1000, 20


def make_tree(root: Path) -> str:
    trees.make(root, gpus=CARDS)
    for card in (root / "sys/devices/pci0000:00").iterdir():
        trees.write(card, {
            "gpu_busy_percent": 50, "mem_info_vram_used": 1 << 30, "gpu_metrics": "x" * 120,
            "current_link_speed": "32.0 GT/s PCIe", "current_link_width": 16,
            "power/runtime_status": "active", "power/control": "on",
        })
        trees.write(card / "hwmon/hwmon0", {
            "name": "amdgpu", "temp1_input": 50000, "power1_average": 300000000,
            "power1_cap": 750000000, "freq1_input": 2100000000, "freq2_input": 1300000000,
            "fan1_input": 1000, "pwm1": 100,
        })
    return str(root)


def family(pid: int) -> list[int]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid] + [member for child in children for member in family(int(child))]


def cpu_seconds(parent: int) -> dict[int, float]:
    return {pid: int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
            for pid in family(parent)}


def spent_since(before: dict[int, float], parent: int) -> float:
    return sum(seconds - before.get(pid, 0) for pid, seconds in cpu_seconds(parent).items())


def sample_seconds(daemon: int, read: list[str]) -> float:
    """The CPU time of the daemon and all that it starts, for each new sample after the first."""
    subprocess.check_output(read)
    before, count = cpu_seconds(daemon), 8
    for _ in range(count):
        time.sleep(1)
        subprocess.check_output(read)
    return spent_since(before, daemon) / count


def top_share(tree: str) -> float:
    """The share of a core that `top` and all that it starts take on a terminal, with no daemon."""
    script = f"mount --bind {shlex.quote(tree)}/sys /sys && exec hwprobectl --local top"
    crowd = [subprocess.Popen(["sleep", str(10 * SECONDS)]) for _ in range(PROCESSES)]
    screen, terminal = os.openpty()
    top = subprocess.Popen(["unshare", "--mount", "sh", "-c", script], stdin=terminal,
                           stdout=terminal, env=dict(os.environ, TERM="xterm", LC_ALL="C.UTF-8"))
    os.close(terminal)
    drain = subprocess.Popen(["cat"], stdin=screen, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    try:
        time.sleep(3)
        before = cpu_seconds(top.pid)
        if len(before) < 2:
            raise RuntimeError("top has no worker, so it is not reading the cards")
        time.sleep(SECONDS)
        return spent_since(before, top.pid) / SECONDS
    finally:
        for process in [top, drain, *crowd]:
            process.terminate()
            process.wait()
        os.close(screen)
