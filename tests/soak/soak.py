"""Puts the daemon through everything at once, in rounds, and measures it after each."""
import argparse
import contextlib
import errno
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import verdicts
from machine import (ACTIVE, AILING, CHATTER, DOWN, FAST, FITFUL, FLAPPING, LAST_WORDS, NOISY,
                     PLUGGED, SLOW, STEADY, STUCK, Machine)
from rig import NAME, Failure, Rig, await_that, call, descendants, footprint
from verdicts import Footprint, Record

EVENTS_KEPT = 1024
STEADY_SELECTOR = "amd usable healthy"
NVML_GPU_IS_LOST = 15
# The faults that have to last come in a cycle of this many seconds.
CYCLE = 120


class Soak:
    def __init__(self, rig: Rig, folder: Path, build: Path) -> None:
        self.machine = Machine(folder)
        self.history = folder / "state/history.jsonl"
        self.counts: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.random = random.Random(1)
        self.is_stormy = False
        rig.start_bus(folder)
        self.daemon = rig.start_daemon(folder, build)
        # The library makes up for a lost signal, so the bus itself is listened to as well.
        self.events = rig.subscribe("hwprobectl", "--json", "monitor", "--since", "0")
        self.messages = rig.subscribe("busctl", "--json=short", "monitor", "--match",
                                      "type=signal,path_namespace=/org/hwprobe", "--match",
                                      "type=method_call,member=Check")
        await_that("the monitor", lambda: call("Check", "s", "amd") and self.messages)
        self.steady_paths = call("Find", "s", STEADY_SELECTOR)
        if len(self.steady_paths) != len(STEADY):
            raise Failure(f"the steady cards are not all well at the start: {self.steady_paths}")

    def note(self, faults: Iterable[str]) -> None:
        self.faults.update(faults)

    def read(self) -> None:
        self.counts["calls of Read"] += 1
        try:
            self.note(verdicts.wrong_readings(call("Read"), may_lack=True))
        except Failure as failure:
            # The daemon starts the meter a second time for one sample, but not a third.
            if not self.is_stormy or os.strerror(errno.ECHILD) not in str(failure):
                raise
            self.counts["calls of Read that lost two meters"] += 1

    def list_objects(self) -> None:
        self.counts["calls of GetManagedObjects"] += 1
        self.note(verdicts.wrong_objects(
            call("GetManagedObjects", interface="org.freedesktop.DBus.ObjectManager")))

    def find(self) -> None:
        self.counts["calls of Find"] += 2
        if (found := call("Find", "s", STEADY_SELECTOR)) != self.steady_paths:
            self.note([f"Find gave {len(found)} of the steady cards"])
        if call("Find", "s", "amd busy>60"):
            self.note(["Find gave a card that is not that busy"])

    def flood(self) -> None:
        self.machine.log(CHATTER * 35)

    def kill_a_helper(self) -> None:
        if helpers := descendants(self.daemon.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.random.choice(helpers), signal.SIGKILL)
                self.counts["helpers killed"] += 1

    def await_event(self, start: int, kind: str, subject: str) -> None:
        await_that(f"{kind} of {subject}", lambda: any(
            (event["type"], event["subject"]) == (kind, subject) for event in self.events[start:]))

    def plug_and_unplug(self) -> None:
        for is_plugged, kind in (True, "accelerator_added"), (False, "accelerator_removed"):
            start = len(self.events)
            self.machine.set_port(FLAPPING, "state", DOWN if is_plugged else ACTIVE)
            self.machine.set_plugged(is_plugged)
            self.counts["changes of the slot"] += 1
            self.await_event(start, kind, PLUGGED)

    def await_reading(self, what: str, holds: Callable[[Record], object]) -> None:
        await_that(what, lambda: any(
            record["id"] == FITFUL and holds(record) for record in call("Read")))

    def hang_and_recover(self) -> None:
        self.machine.set_nvml(FITFUL, "temp", "hang")
        self.await_reading("the hang to show", lambda record: record.get("silent"))
        self.machine.set_nvml(FITFUL, "temp", 40)
        self.await_reading("the hang to end", lambda record: "temp_mc" in record)
        self.counts["hangs"] += 1

    def lose_and_recover(self) -> None:
        for status in NVML_GPU_IS_LOST, 0:
            start = len(self.events)
            self.machine.set_nvml(FITFUL, "status", status)
            self.await_event(start, "health_changed", FITFUL)
        self.counts["losses"] += 1

    def set_lasting_faults(self, second: float) -> None:
        """A slow port is a finding after 10 s, and one that is down or a hang after a minute."""
        is_out = 25 < second < 105
        self.machine.set_port(AILING, "rate", SLOW if second <= 25 else FAST)
        self.machine.set_port(AILING, "state", DOWN if is_out else ACTIVE)
        self.machine.set_nvml(STUCK, "temp", "hang" if is_out else 40)

    @contextlib.contextmanager
    def under_load(self) -> Iterator[None]:
        done = threading.Event()

        def repeat(step: Callable[[], None], pause: float) -> None:
            try:
                step()
                while not done.wait(pause):
                    step()
            except Exception as error:  # or else the thread would end unnoticed
                self.note([str(error) if isinstance(error, Failure) else repr(error)])

        threads = [threading.Thread(target=repeat, args=chore) for chore in (
            (self.read, 0.4), (self.read, 0.9), (self.list_objects, 1), (self.find, 1),
            (self.flood, 0.2))]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            done.set()
            for thread in threads:
                thread.join()

    def storm(self, seconds: float) -> None:
        end, killed = time.monotonic() + seconds, self.counts["helpers killed"]
        self.is_stormy = True
        with self.under_load():
            self.hang_and_recover()
            self.lose_and_recover()
            self.measure()  # before the killing can hide a worker that a hang has left behind
            while time.monotonic() < end or self.counts["helpers killed"] == killed:
                self.plug_and_unplug()
                self.read()  # so that there are helpers
                self.kill_a_helper()
                time.sleep(self.random.uniform(0, seconds / 10))
                if time.monotonic() > end + 30:
                    raise Failure("the daemon has no helper to kill")
        self.is_stormy = False

    def calm(self, seconds: float) -> None:
        """Hotplug ends the helpers, so only here do they live long enough to show a leak."""
        with self.under_load():
            time.sleep(max(seconds, 1))  # by when a sample from before has gone stale

    def measure(self) -> tuple[Footprint, Footprint]:
        """The daemon and its workers, when they are as a series of reads leaves them."""
        own, helpers = [], []

        def has_enough() -> bool:
            is_whole = not any(verdicts.wrong_readings(call("Read"), may_lack=False))
            daemon, workers = footprint([self.daemon.pid]), footprint(descendants(self.daemon.pid))
            if is_whole and workers.processes == workers.threads == 2:
                own.append(daemon)
                helpers.append(workers)
            return len(own) == 9

        await_that("whole readings, and just two workers with one thread each", has_enough)
        return sorted(own)[4], sorted(helpers)[4]

    def signals(self) -> list[Record]:
        return [message["payload"][0] for message in self.messages
                if (message["interface"], message["member"]) == (NAME, "Event")]

    def end_with_a_real_fault(self) -> None:
        """It shows that the daemon has kept up with the flood."""
        self.machine.log([LAST_WORDS])
        self.await_event(0, "health_changed", NOISY)
        last = call("ListEvents", "t", "0")[-1]["seq"]
        await_that("the last event", lambda: all(
            events and events[-1]["seq"] >= last for events in (self.events, self.signals())))

    def judge_signals(self) -> None:
        for events in self.events, self.signals():
            self.note(verdicts.wrong_events(events, self.counts["changes of the slot"]))
        self.note(f"{message['member']} about {path}, which is steady"
                  for message in self.messages for path in self.steady_paths
                  if path in (message["path"], *message["payload"][:1]))
        self.counts.update({"log lines": self.machine.lines, "events": len(self.events)})

    def judge_history(self, seconds: float) -> None:
        history = [json.loads(line) for line in self.history.read_text().splitlines()]
        lasting = [(AILING, "port_slow"), (AILING, "port_down"), (STUCK, "not_responding")]
        self.note(verdicts.wrong_history(
            history, [(FITFUL, "not_responding")] + (lasting if seconds >= 5 * CYCLE else [])))
        self.counts["faults in the history"] = len(history)

    def run(self, seconds: float, slack_kib: int) -> None:
        began, length = time.monotonic(), min(10, seconds / 6)
        minutes: set[int] = set()

        def rounds(kind: Callable[[float], None], share: float) -> list[tuple[Footprint, ...]]:
            marks: list[tuple[Footprint, ...]] = []
            while len(marks) < 2 or time.monotonic() < began + share * seconds:
                self.set_lasting_faults(
                    (time.monotonic() - began) % CYCLE if kind == self.storm else CYCLE)
                kind(length)
                marks.append(self.measure())
                if (minute := int(time.monotonic() - began) // 60) not in minutes:
                    minutes.add(minute)
                    print(f"minute {minute}: the daemon's RSS is {marks[-1][0].rss_kib} KiB, of "
                          f"which {marks[-1][0].heap_kib} are heap", flush=True)
            return marks

        # The daemon rightly grows until its list of events is full.
        with self.under_load():
            while seconds >= 60 and len(self.events) < EVENTS_KEPT:
                self.plug_and_unplug()
        stormy, calm = rounds(self.storm, 0.8), rounds(self.calm, 1)
        for whose, marks in (("the daemon's", [own for own, _ in stormy + calm]),
                             ("the helpers'", [helpers for _, helpers in calm])):
            for field, values in zip(Footprint._fields, zip(*marks)):
                print(f"{whose} {field}: first {values[0]}, last {values[-1]}, most {max(values)}")
            self.note(verdicts.growth(whose, marks, slack_kib))
        self.end_with_a_real_fault()
        self.judge_signals()
        self.judge_history(seconds)

        self.daemon.terminate()
        if status := self.daemon.wait():
            self.note([f"the daemon ended with status {status}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--build", type=Path, required=True, help="which has the stand-ins")
    parser.add_argument("--slack-kib", type=int, default=256, help="how much memory may grow")
    options = parser.parse_args()
    os.environ["LC_ALL"] = "C.UTF-8"
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    folder, began = Path(tempfile.mkdtemp(prefix="soak.")), time.monotonic()
    with Rig() as rig:
        soak = Soak(rig, folder, options.build.resolve())
        try:
            soak.run(options.seconds, options.slack_kib)
        except Failure as failure:
            soak.note([str(failure)])

    seconds = time.monotonic() - began
    print(f"{seconds:.0f} s at {100 * sum(os.times()[:4]) / seconds:.0f}% of a core:",
          ", ".join(f"{count} {what}" for what, count in soak.counts.items()))
    for fault, count in list(soak.faults.items())[:40]:
        print(f"FAULT {fault}" + f" ({count} times)" * (count > 1))
    if soak.faults:
        print(f"failed; the tree and the daemon's log are in {folder}")
        return 1
    shutil.rmtree(folder)
    print("passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
