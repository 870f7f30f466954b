"""Runs hwprobe and its peers side by side and prints a table. scripts/bench starts it."""
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import nvml
import readings
import trees
import turns

IDLE_SECONDS = 120
OURS = ["org.hwprobe.Probe1", "/org/hwprobe/Probe1", "org.hwprobe.Probe1"]
PEERS = {
    "hostnamed": ("/lib/systemd/systemd-hostnamed", "org.freedesktop.hostname1", "Hostname"),
    "switcheroo-control":
        ("/usr/libexec/switcheroo-control", "net.hadess.SwitcherooControl", "HasDualGpu"),
    "upowerd": ("/usr/libexec/upowerd", "org.freedesktop.UPower", "OnBattery"),
}
BUS_CONFIG = """<busconfig><type>system</type><listen>unix:path={}/bus</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""
LOCAL = ["hwprobectl", "--local", "profile"]


def row(what: str, result: str, peers: str = "") -> None:
    print(f"| {what} | {result} | {peers} |", flush=True)


def measure(*arguments: str) -> list[float]:
    return [float(word) for word in subprocess.check_output(["measure", *arguments]).split()]


def ratio(times: list[float]) -> str:
    scale, unit = (1000, "ms") if times[0] >= 500 else (1, "µs")
    return f"{times[0] / times[1]:.2f} ({times[0] / scale:.3g} / {times[1] / scale:.3g} {unit})"


def race(first: list[str], second: list[str], count: int = 300) -> list[float]:
    return measure("race", str(count), *first, "--", *second)


def status(pid: int, field: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


@contextlib.contextmanager
def running(command: list[str], name: str) -> Iterator[subprocess.Popen[bytes]]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            while subprocess.call(["busctl", "status", name], stdout=quiet, stderr=quiet):
                if process.poll() is not None:
                    raise RuntimeError(f"{command[0]} did not start")
                time.sleep(0.02)
            yield process
        finally:
            process.terminate()


def daemon(scratch: Path, *options: str) -> list[str]:
    """With the environment that its unit gives it."""
    return ["env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0",
            "hwprobed", "--runtime-dir", str(scratch / "run"),
            "--state-dir", tempfile.mkdtemp(dir=scratch), *options]


def bench_service(scratch: Path) -> None:
    gets, sizes = [], []
    for peer, (program, name, member) in PEERS.items():
        if not os.path.exists(program):
            gets.append(f"{peer} is not installed")
            continue
        with running([program], name) as process:
            get, ping = measure("get", name, "/" + name.replace(".", "/"), name, member)
            gets.append(f"{peer} {get / ping:.2f}")
            sizes.append(f"{peer} {status(process.pid, 'VmRSS') / 1024:.1f}")

    with running(daemon(scratch), OURS[0]) as process:
        row("Get `HardwareClass` / `Peer.Ping`", ratio(measure("get", *OURS, "HardwareClass")),
            ", ".join(gets))
        row("Get `Profile` / `Peer.Ping`", ratio(measure("get", *OURS, "Profile")))
        row("`hwprobectl class` / `busctl get-property`", ratio(
            race(["hwprobectl", "class"], ["busctl", "get-property", *OURS, "HardwareClass"])))
        row("daemon RSS", f"{status(process.pid, 'VmRSS') / 1024:.1f} MiB", ", ".join(sizes))


def race_with_devices(tree: str) -> str:
    """In a mount namespace, where the tree's sensor and GPU are beside this machine's CPUs."""
    script = """cd "$0"; touch dev/null dev/kmsg
        for node in null kfd dri/renderD128; do mount --bind /dev/null "dev/$node"; done
        for path in sys/devices/system dev/kmsg; do mount --rbind "/$path" "$path"; done
        mount --rbind sys /sys; mount --rbind dev /dev
        hwprobectl --local check rocm; exec "$@" """
    times = subprocess.check_output(["unshare", "--mount", "sh", "-ec", script, tree,
                                     "measure", "race", "300", *LOCAL, "--", "lscpu"])
    return ratio([float(word) for word in times.split()])


def bench_probe(scratch: Path, captures: list[str]) -> None:
    start, lscpu = race(["hwprobectl", "--version"], ["lscpu"])[:2]
    others = [f"loading our libraries {start / lscpu:.2f}"]
    for command in (["lstopo-no-graphics"], ["lshw", "-quiet"]):
        if shutil.which(command[0]):
            theirs, lscpu = race(command, ["lscpu"], 10)[:2]
            others.append(f"{command[0].split('-')[0]} {theirs / lscpu:.1f}")
    row("`hwprobectl --local profile` / `lscpu`", ratio(race(LOCAL, ["lscpu"])), ", ".join(others))
    row("the same with a sensor and a GPU", "skipped: needs root" if os.geteuid() else
        race_with_devices(trees.make(scratch / "desktop", gpus=1, zones=1)))

    for tree in captures:
        row(f"the same on {Path(tree).name} / `lscpu --sysroot`", ratio(
            race(["hwprobectl", "--root", tree, "profile"], ["lscpu", "--sysroot", tree], 50)))

    query = ["nvidia-smi", "--query-gpu=name,memory.total", "--format=csv"]
    row("the same / `nvidia-smi --query-gpu`",
        ratio(race(LOCAL, query, 20)) if shutil.which(query[0]) else "skipped: no nvidia-smi")


def grow(what: str, verb: str, large: str, small: str) -> None:
    # `health` exits 0 only if all is well, and the stopwatch takes nothing else.
    results = race(*(["hwprobectl", "--root", tree, "--json", verb] for tree in (large, small)), 20)
    row(f"`{verb}` of {what}", f"time {ratio(results)}, peak RSS {results[2] / results[3]:.1f}")


def bench_scale(scratch: Path) -> None:
    large, small = (trees.make(scratch / f"x{n}", 400 * n, 16 * n) for n in (10, 1))
    for verb in "profile", "readings", "health":
        grow("4000 CPUs and 160 GPUs / 400 and 16", verb, large, small)

    costs = []
    for tree in large, small:
        with running(daemon(scratch, "--root", tree), OURS[0]) as process:
            costs += [measure("call", *OURS[:2], "org.freedesktop.DBus.ObjectManager",
                              "GetManagedObjects")[0], status(process.pid, "VmHWM")]
    row("`GetManagedObjects` of the same",
        f"time {ratio(costs[::2])}, peak RSS {costs[1] / costs[3]:.1f}")

    for what, verb, add, count in (("processes", "readings", trees.add_processes, 200),
                                   ("log lines", "health", trees.add_log, 2000)):
        large, small = (trees.make(scratch / f"{verb}{n}", gpus=1) for n in (10, 1))
        add(Path(large), 10 * count)
        add(Path(small), count)
        grow(f"{10 * count} {what} / {count}", verb, large, small)

    large, small = (trees.make(scratch / f"nics{n}", gpus=8, nics=8 * n) for n in (10, 1))
    grow("80 NICs / 8", "profile", large, small)
    (scratch / "node.json").write_bytes(
        subprocess.check_output(["hwprobectl", "--root", small, "profile"]))
    diffs = (["hwprobectl", "diff", *[str(scratch / "node.json")] * n] for n in (1000, 100))
    row("`diff` of 1000 profiles / 100", f"time {ratio(race(*diffs, 5))}")


def bench_devices(scratch: Path) -> None:
    with running(daemon(scratch, "--root", trees.make(scratch / "eight", gpus=8, nics=8)),
                 OURS[0]) as process:
        measure("get", *OURS, "Profile")
        row("daemon RSS with eight GPUs and eight NICs",
            f"{status(process.pid, 'VmRSS') / 1024:.1f} MiB")
    with running(daemon(scratch, "--root", trees.make(scratch / "many", gpus=1024)), OURS[0]):
        found = [measure("call", *OURS, "Find", selector)[0] / 1000
                 for selector in ("rocm mem>=20G dtype=bf16", "name~nothing")]
        row("`Find` among 1,024 GPUs", f"{found[0]:.1f} ms for all, {found[1]:.1f} ms for none")
        row("Get `HardwareClass` among them / `Peer.Ping`",
            ratio(measure("get", *OURS, "HardwareClass")))


def bench_hotplug(scratch: Path) -> None:
    what = "last uevent of a burst to the signal"
    if os.geteuid() != 0:
        row(what, "skipped: needs root")
        return
    tree = trees.make(scratch / "hotplug", gpus=1, zones=4)
    median, worst = measure("hotplug", tree, *daemon(scratch, "--root", tree))
    row(what, f"p99 {worst / 1000:.0f} ms, median {median / 1000:.0f} ms")


def bench_readings(scratch: Path) -> None:
    tree = readings.make_tree(scratch / "readings")
    with running(daemon(scratch, "--root", tree), OURS[0]) as process:
        seconds = readings.sample_seconds(process.pid, ["busctl", "call", *OURS, "Read"])
        row("a sample of eight sysfs cards", f"{1000 * seconds:.2f} ms of CPU")
        row("`Read` of a fresh sample / `Peer.Ping`", ratio(measure("call", *OURS, "Read")))
        row("daemon RSS after those", f"{status(process.pid, 'VmRSS') / 1024:.1f} MiB")
    row("`top` with eight cards and 1,000 processes", "skipped: needs root" if os.geteuid() else
        f"{100 * readings.top_share(tree):.2f}% of a core")


def bench_turns(scratch: Path) -> None:
    tree = trees.make(scratch / "shared", gpus=8)
    running_it, alone = race(["hwprobectl", "--root", tree, "run", "--", "true"], ["true"], 50)[:2]
    row("what `run` adds on eight sysfs cards", f"{(running_it - alone) / 1000:.1f} ms")
    median, worst = turns.handover_seconds(tree, 100)
    row("a job's end to the next one's start",
        f"median {1000 * median:.0f} ms, worst {1000 * worst:.0f} ms")
    many, few = (100 * turns.waiting_share(tree, 8, count) for count in (100, 10))
    row("100 waiters / 10", f"{many / few:.1f} ({many:.2f} / {few:.2f}% of a core)")


def bench_nvml(scratch: Path) -> None:
    folder = scratch / "h100"
    there = nvml.make(folder)
    for verb in "profile", "readings":
        subprocess.check_output([*there, f"XDG_RUNTIME_DIR={tempfile.mkdtemp(dir=scratch)}",
                                 "hwprobectl", "--local", verb])
        row(f"NVML calls for eight H100s: cold `{verb}`", str(nvml.take_calls(folder)))
    with running([*there, *daemon(scratch)], OURS[0]):
        time.sleep(5)
        nvml.take_calls(folder)
        time.sleep(60)
        row("the same: idle daemon", f"{nvml.take_calls(folder)} a minute")


def idle(scratch: Path, tree: str, seconds: int) -> tuple[int, float]:
    """The daemon's wakeups while idle, and the CPU seconds of its whole life and its children's."""
    with running(daemon(scratch, "--root", tree), OURS[0]) as process:
        time.sleep(1)
        before = status(process.pid, "voluntary_ctxt_switches")
        time.sleep(seconds)
        wakeups = status(process.pid, "voluntary_ctxt_switches") - before
        process.terminate()
        usage = os.wait4(process.pid, 0)[2]
    return wakeups, usage.ru_utime + usage.ru_stime


def bench_idle(scratch: Path) -> None:
    wakeups = idle(scratch, trees.make(scratch / "bare"), IDLE_SECONDS // 2)[0]
    row("idle with no sensors or accelerators", f"{wakeups} wakeups in {IDLE_SECONDS // 2} s")

    tree = trees.make(scratch / "warm", zones=20)
    spent = idle(scratch, tree, IDLE_SECONDS)[1] - idle(scratch, tree, 0)[1]
    row("idle with 20 sensors", f"{100 * spent / IDLE_SECONDS:.3f}% of a core")


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "bus.conf").write_text(BUS_CONFIG.format(folder))
        os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={folder}/bus"
        bus = ["dbus-daemon", f"--config-file={folder}/bus.conf", "--nofork", "--nosyslog"]
        with running(bus, "org.freedesktop.DBus"):
            print("| What | hwprobe | Peers |\n|---|---|---|")
            bench_service(scratch)
            bench_probe(scratch, [tree for tree in arguments if tree != "--quick"])
            bench_scale(scratch)
            bench_devices(scratch)
            bench_hotplug(scratch)
            if "--quick" not in arguments:
                bench_readings(scratch)
                bench_turns(scratch)
                bench_nvml(scratch)
                bench_idle(scratch)


if __name__ == "__main__":
    main(sys.argv[1:])
