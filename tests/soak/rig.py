"""The processes of the soak: a private bus, the daemon on it, and subscribers."""
import contextlib
import json
import os
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from verdicts import Footprint, Record

NAME, PATH = "org.hwprobe.Probe1", "/org/hwprobe/Probe1"
PATIENCE_SECONDS = 30
CONFIG = """[Probe]
VendorTimeout = 1s
[Poll]
Interval = 500ms
FastInterval = 250ms
CheckInterval = 1s
"""


class Failure(Exception):
    """The soak cannot go on."""


def plain(value: Any) -> Any:
    """busctl's JSON without the variants."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"type", "data"}:
        return plain(value["data"])
    return {key: plain(item) for key, item in value.items()}


def call(method: str, *arguments: str, interface: str = NAME) -> Any:
    result = subprocess.run(
        ["busctl", "--json=short", "call", NAME, PATH, interface, method, *arguments],
        capture_output=True, text=True)
    if result.returncode:
        raise Failure(f"{method}: {result.stderr.strip()}")
    return plain(json.loads(result.stdout))[0] if result.stdout else None


def await_that(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain for {what}")
        time.sleep(0.02)


def descendants(pid: int) -> list[int]:
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return []
    return [member for child in map(int, children) for member in (child, *descendants(child))]


def footprint(pids: list[int]) -> Footprint:
    """A zombie counts as a process with no thread."""
    descriptors, status = 0, Counter[str]()
    for pid in pids:
        with contextlib.suppress(OSError):
            descriptors += len(os.listdir(f"/proc/{pid}/fd"))
            text = Path(f"/proc/{pid}/status").read_text()
            for key, number in re.findall(r"^(\w+):\s+(\d+)", text * ("VmRSS" in text), re.M):
                status[key] += int(number)
    return Footprint(len(pids), status["Threads"], descriptors,
                     status["RssAnon"] + status["VmSwap"], status["VmRSS"])


class Rig(contextlib.ExitStack):
    def start(self, *command: str, **streams: Any) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, text=True, stdin=subprocess.DEVNULL, **streams)
        self.callback(process.wait)
        self.callback(process.terminate)
        return process

    def start_bus(self, folder: Path) -> None:
        script = Path(__file__).resolve().parents[2] / "scripts/private-bus"
        bus = self.start(str(script), str(folder), stdout=subprocess.PIPE,
                         stderr=self.enter_context((folder / "bus.log").open("w")))
        if not bus.stdout or not (address := bus.stdout.readline().strip()):
            raise Failure("the bus did not start")
        os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = address

    def start_daemon(self, folder: Path, build: Path) -> subprocess.Popen[str]:
        """It takes FOLDER/m for the live machine, since only there does it load NVML."""
        (folder / "hwprobe.conf").write_text(CONFIG)
        # ASan goes first, or umockdev's fclose() hides from it that a stream is gone.
        libraries = subprocess.check_output(["ldd", build / "hwprobed"], text=True)
        preloads = [*re.findall(r"/\S*libasan\S*", libraries),
                    f"{build}/tests/health/kmsg-stand-in.so", "libumockdev-preload.so.0"]
        daemon = self.start(
            "hwprobed", "--config", "hwprobe.conf", "--runtime-dir", str(folder / "run"),
            "--state-dir", str(folder / "state"), cwd=folder, env=dict(
                os.environ, UMOCKDEV_DIR=str(folder / "m"), NVML_STAND_IN=str(folder / "nvml"),
                LD_PRELOAD=":".join(preloads),
                LD_LIBRARY_PATH=str(build / "tests")),
            stderr=self.enter_context((folder / "daemon.log").open("w")))
        # Not `busctl status`, which fails in a chroot.
        ping = ["busctl", "--auto-start=no", "call", NAME, PATH,
                "org.freedesktop.DBus.Peer", "Ping"]
        await_that("the daemon", lambda: not subprocess.call(
            ping, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        return daemon

    def subscribe(self, *command: str) -> list[Record]:
        """A list that grows by each line of JSON that the command prints."""
        lines = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
        heard: list[Record] = []

        def listen() -> None:
            for line in lines or ():
                heard.append(plain(json.loads(line)))

        threading.Thread(target=listen, daemon=True).start()
        return heard
