"""What the soak holds the daemon to. Each function yields what is wrong."""
from collections.abc import Iterator
from typing import Any, NamedTuple

from machine import GEFORCES, NICS, NOISY, PLUGGED, STEADY, STEADY_READING

Record = dict[str, Any]


class Footprint(NamedTuple):
    processes: int
    threads: int
    descriptors: int
    heap_kib: int
    rss_kib: int


def growth(whose: str, marks: list[Footprint], slack_kib: int) -> Iterator[str]:
    first, last = marks[0], marks[-1]
    if last.descriptors > first.descriptors:
        yield f"{whose} descriptors grew from {first.descriptors} to {last.descriptors}"
    if last.heap_kib > first.heap_kib + slack_kib:
        yield f"{whose} memory grew from {first.heap_kib} to {last.heap_kib} KiB"


def wrong_events(events: list[Record], plugs: int) -> Iterator[str]:
    """`plugs` counts plugging in and pulling out alike."""
    for before, event in zip(events, events[1:]):
        if event["seq"] != before["seq"] + 1:
            yield f"seq went from {before['seq']} to {event['seq']}"
    for event in events:
        comes_or_goes = event["type"] in ("accelerator_added", "accelerator_removed")
        if (event["subject"] not in (*GEFORCES, *NICS, PLUGGED, "machine")
                or (comes_or_goes and event["subject"] != PLUGGED)):
            yield f"{event['type']} of {event['subject']}, which is steady: {event['message']}"

    # Its nearest_nics rightly change when a port does.
    cycle = ["accelerator_added", "accelerator_removed"]
    told = [event["type"] for event in events
            if event["subject"] == PLUGGED and event["type"] in cycle]
    if told != cycle * (plugs // 2):
        yield f"{plugs} changes of the slot were told as {len(told)}, or not in turn"

    healths = [event["new"] for event in events
               if event["subject"] == NOISY and event["type"] == "health_changed"]
    if healths != ["failed"]:
        yield f"the noisy card failed once, but its health went {healths}"


def wrong_history(history: list[Record], wanted: list[tuple[str, str]]) -> Iterator[str]:
    ended = {(fault["subject"], fault["code"]) for fault in history}
    for subject, code in wanted:
        if (subject, code) not in ended:
            yield f"the history has no {code} of {subject}"


def wrong_readings(records: list[Record], may_lack: bool) -> Iterator[str]:
    """A value may be unknown after its helper was killed, but is never another one."""
    by_id = {record["id"]: record for record in records}
    for card in STEADY:
        if card not in by_id:
            yield f"Read left out {card}"
            continue
        for key, value in STEADY_READING.items():
            if by_id[card].get(key, value if may_lack else None) != value:
                yield f"Read gave {key} of {card} as {by_id[card].get(key)}"


def wrong_objects(objects: dict[str, Record]) -> Iterator[str]:
    devices = [interfaces.get("org.hwprobe.Device1", {}) for interfaces in objects.values()]
    well = {device["Id"] for device in devices if device.get("Usable") and device["Health"] == "ok"}
    for card in sorted(set(STEADY) - well):
        yield f"GetManagedObjects does not have {card} as usable and ok"
