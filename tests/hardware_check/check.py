"""Compares hwprobe with the vendors' tools. scripts/hardware-check starts it."""
from __future__ import annotations

import contextlib
import json
import os
import shutil
import statistics
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any, BinaryIO, Callable, NamedTuple

from compare import AGREES, DIFFERS, LIVE, MISSING, Row, compare
from tools import TOOLS, NoAnswer, Record, Tool, output_of

HWPROBECTL = ("hwprobectl", "--local", "--machine", "--config", os.devnull)
UNCHECKED, INCOMPLETE = "unchecked", "incomplete"
TRIES, TIMINGS = 3, 5


class Finding(NamedTuple):
    device: str
    program: str
    verdict: str
    why: str
    rows: list[Row] = []


def ask_hwprobe(verb: str) -> Any:
    return json.loads(output_of(*HWPROBECTL, "--json", verb))


def rows_by_bus_id(devices: list[Record], tool: Tool) -> dict[str, list[Row]]:
    """For each card that the tool lists. A live value has a few tries, since a load can jump."""
    by_bus_id = {device.get("bus_id"): device for device in devices}
    best: dict[str, dict[str, Row]] = {}
    before = tool.cards()
    for _ in range(TRIES):
        readings = {reading["id"]: reading for reading in ask_hwprobe("readings")}
        after = tool.cards()
        for bus_id, card in before.items():
            device, rows = by_bus_id.get(bus_id, {}), best.setdefault(bus_id, {})
            for row in compare({**device, **readings.get(device.get("id"), {})}, card,
                               after.get(bus_id, {}), tool):
                if row.key not in rows or rows[row.key].verdict == MISSING or row.verdict == AGREES:
                    rows[row.key] = row
        if not any(row.key in LIVE and row.verdict in (DIFFERS, MISSING)
                   for rows in best.values() for row in rows.values()):
            break
        before = after
    return {bus_id: list(rows.values()) for bus_id, rows in best.items()}


def title(device: Record) -> str:
    # Other ids are made of paths, which may hold a UUID.
    return f"{device.get('bus_id', device['source'])} {device['name']}"


def sum_up(device: Record, tool: Tool, rows: list[Row]) -> Finding:
    def keys(verdict: str) -> str:
        return ", ".join(row.key for row in rows if row.verdict == verdict)

    if keys(DIFFERS):
        verdict, why = DIFFERS, f"in {keys(DIFFERS)}"
    elif not device["usable"]:
        verdict, why = INCOMPLETE, f"hwprobe calls it unusable ({device.get('reason_code')})"
    elif not keys(AGREES):
        verdict, why = UNCHECKED, "no value could be compared"
    elif keys(MISSING):
        verdict, why = INCOMPLETE, f"hwprobe lacks {keys(MISSING)}"
    else:
        verdict, why = AGREES, f"in {sum(row.verdict == AGREES for row in rows)} values"
    return Finding(title(device), tool.program, verdict, why, rows)


def check_with(tool: Tool, devices: list[Record]) -> list[Finding]:
    listed = rows_by_bus_id(devices, tool)
    findings = []
    for device in devices:
        if device.get("bus_id") in listed:
            findings.append(sum_up(device, tool, listed[device["bus_id"]]))
        elif device.get("driver") in tool.drivers.split():
            verdict = DIFFERS if tool.lists_all and device["usable"] else UNCHECKED
            findings.append(Finding(title(device), tool.program, verdict, "the tool leaves it out"))

    # The tools give a card's partitions the numbers of further functions.
    slots = {device["bus_id"][:-1] for device in devices if "bus_id" in device}
    return findings + [Finding(bus_id, tool.program, DIFFERS, "hwprobe leaves it out")
                       for bus_id in listed if bus_id[:-1] not in slots]


def check(devices: list[Record]) -> tuple[list[Finding], list[Tool]]:
    """Also gives the tools that answered."""
    findings, answered, failures = [], [], {}
    for tool in TOOLS:
        try:
            if shutil.which(tool.program):
                findings += check_with(tool, devices)
                answered.append(tool)
        except NoAnswer as failure:
            failures.update(dict.fromkeys(tool.drivers.split(), str(failure)))

    for device in devices:
        if all(finding.device != title(device) for finding in findings):
            driver = device.get("driver", "")
            wanted = " or ".join(tool.program for tool in TOOLS if driver in tool.drivers.split())
            why = f"{wanted} is not installed" if wanted else "no tool to compare with is known"
            findings.append(Finding(title(device), "none", UNCHECKED, failures.get(driver, why)))
    return findings, answered


def timings(tools: list[Tool]) -> list[tuple[str, ...]]:
    steps: list[tuple[str, Callable[[], object]]] = [
        ("hwprobectl --local profile", lambda: ask_hwprobe("profile")),
        ("hwprobectl --local readings", lambda: ask_hwprobe("readings")),
        *((f"{tool.program}, for the values above", tool.cards) for tool in tools),
    ]
    times: list[list[float]] = [[] for _ in steps]
    for _ in range(TIMINGS):
        for (_name, step), taken in zip(steps, times):
            began = time.perf_counter()
            with contextlib.suppress(NoAnswer):  # the comparison stands, whatever fails now
                step()
                taken.append(1000 * (time.perf_counter() - began))
    return [(name, f"{statistics.median(taken):.1f}" if len(taken) == TIMINGS else
             f"{TIMINGS - len(taken)} of them failed") for (name, _), taken in zip(steps, times)]


def markdown(head: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    def cell(words: str) -> str:
        return "".join(f"\\{c}" if c in "\\|<[`*" else c if c.isprintable() else "?" for c in words)

    return "".join("| " + " | ".join(map(cell, row)) + " |\n"
                   for row in [head, ("---",) * len(head), *rows])


def shown(row: Row) -> tuple[str, ...]:
    def show(value: object) -> str:
        return "" if value is None else "(withheld)" if row.key == "uuid" else str(value)

    return row.key, show(row.ours), " to ".join(map(show, row.theirs)), row.verdict


def report(findings: list[Finding], tools: list[Tool]) -> str:
    system = os.uname()
    parts = ["# Hardware check\n", f"{output_of('hwprobectl', '--version').splitlines()[0]} "
                                   f"on Linux {system.release}, {system.machine}.\n"]
    parts.append(markdown(("Device", "Tool", "Verdict", "Detail"), [one[:4] for one in findings])
                 if findings else "No accelerator was found, so nothing was checked.\n")
    parts += [markdown((finding.device, "hwprobe", finding.program, "Verdict"),
                       [shown(row) for row in finding.rows])
              for finding in findings if finding.rows]
    parts.append(markdown(("Command", f"Median of {TIMINGS} runs, in ms"), timings(tools)))
    return "\n".join(parts)


def pack(text: str, file: BinaryIO) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tempfile.TemporaryDirectory() as folder:
        output_of("hwprobectl", "--config", os.devnull, "snapshot", f"{folder}/snapshot")
        Path(folder, "report.md").write_text(text, encoding="utf-8")
        with tarfile.open(fileobj=file, mode="w:gz") as archive:
            archive.add(folder, "hardware-check", filter=without_owner)


def check_into(file: BinaryIO) -> int:
    findings, tools = check(ask_hwprobe("profile")["accelerators"])
    text = report(findings, tools)
    print(text)
    pack(text, file)
    verdicts = {finding.verdict for finding in findings}
    return 1 if DIFFERS in verdicts else 0 if verdicts == {AGREES} else 3


def main(path: str) -> int:
    # A saved profile is not the hardware, and without the caller's cache each profile is cold.
    for name in "HWPROBE_PROFILE", "XDG_RUNTIME_DIR":
        os.environ.pop(name, None)
    try:
        with open(path, "xb") as file:
            try:
                status = check_into(file)
            except BaseException:
                os.unlink(path)
                raise
    except (OSError, NoAnswer) as error:
        print(f"hardware-check: {error}", file=sys.stderr)
        return 2
    print(f"The report and a snapshot are in {path}. Read them, then send that file in.")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
