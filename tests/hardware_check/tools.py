"""Asks the vendors' tools, and gives their answers under hwprobe's keys and in its units."""
from __future__ import annotations

import csv
import json
import os
import re
import subprocess
import sys
from typing import Any, Callable, Dict, NamedTuple

Record = Dict[str, Any]
MIB = 1 << 20
PATIENCE_SECONDS = 60


class NoAnswer(Exception):
    """Its text goes in the report, so it quotes nothing that a program printed."""


def output_of(*command: str) -> str:
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                                encoding="utf-8", errors="replace", timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        raise NoAnswer(f"{command[0]} did not answer in {PATIENCE_SECONDS} s") from None
    except OSError as error:
        raise NoAnswer(f"{command[0]} cannot be run: {error.strerror}") from None
    # rocm-smi's way to say that one of the values it was asked for is not supported.
    is_partial = command[0] == "rocm-smi" and result.returncode == 2 and "{" in result.stdout
    if result.returncode and not is_partial:
        if command[0] == "hwprobectl":
            sys.stderr.write(result.stderr)
        raise NoAnswer(f"{command[0]} ended with status {result.returncode}")
    return result.stdout


def json_of(*command: str) -> Any:
    """AMD's tools print warnings before it."""
    output = output_of(*command)
    start = re.search(r"^[\[{]", output, re.MULTILINE)
    return json.JSONDecoder().raw_decode(output, start.start() if start else 0)[0]


def text(value: object) -> str | None:
    words = " ".join(str(value).split())
    is_blank = value is None or re.fullmatch(r"|N/A|unknown|\[.*\]", words, re.IGNORECASE)
    return None if is_blank else words


def number(value: object, scale: int = 1) -> int | None:
    """From 52, "91.00 W" or {"value": 52, "unit": "C"}."""
    match = re.match(r"\s*(-?\d+(\.\d+)?)", str(dig(value, "value") if isinstance(value, dict)
                                                else value))
    return round(float(match[1]) * scale) if match else None


def hexadecimal(value: object, form: str) -> str | None:
    """0x0 stands for an id that the card does not have."""
    known = int(str(value), 16) if re.fullmatch(r"0x[\da-fA-F]+", str(value)) else 0
    return form.format(known) if known else None


def bus_id(value: object) -> str | None:
    match = re.fullmatch(r"([\da-f]+):([\da-f]{2}:[\da-f]{2}\.\d)", str(value).strip().lower())
    return f"{int(match[1], 16):04x}:{match[2]}" if match else None


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def first(*values: Any) -> Any:
    return next((value for value in values if value is not None), None)


def milli(value: object) -> int | None:
    return number(value, 1000)


def mebi(value: object) -> int | None:
    return number(value, MIB)


def target(capability: str) -> str | None:
    return "sm_" + capability.replace(".", "") if text(capability) else None


Columns = Dict[str, "tuple[str, Callable[[str], object]]"]
NVIDIA_COLUMNS: Columns = {
    "pci.bus_id": ("bus_id", bus_id), "index": ("index", number), "name": ("name", text),
    "uuid": ("uuid", text), "driver_version": ("driver_version", text),
    "memory.total": ("mem_bytes", mebi), "memory.used": ("mem_used_bytes", mebi),
    "memory.free": ("mem_free_bytes", mebi), "utilization.gpu": ("busy_percent", number),
    "temperature.gpu": ("temp_mc", milli), "power.draw": ("power_mw", milli),
    "enforced.power.limit": ("power_limit_mw", milli), "fan.speed": ("fan_percent", number),
    "clocks.gr": ("clock_mhz", number), "clocks.mem": ("mem_clock_mhz", number),
    "pcie.link.gen.max": ("pcie_gen", number), "pcie.link.width.max": ("pcie_width", number),
    "pcie.link.gen.current": ("link_gen", number),
    "pcie.link.width.current": ("link_width", number),
}
NEWER_NVIDIA_COLUMNS: Columns = {
    **NVIDIA_COLUMNS, "compute_cap": ("target", target),
    "mig.mode.current": ("mig_enabled", {"Enabled": True, "Disabled": False}.get),
}
GAUDI_COLUMNS: Columns = {
    "bus_id": ("bus_id", bus_id), "name": ("name", text),
    "driver_version": ("driver_version", text), "memory.total": ("mem_bytes", mebi),
    "memory.used": ("mem_used_bytes", mebi), "utilization.aip": ("busy_percent", number),
    "temperature.aip": ("temp_mc", milli), "power.draw": ("power_mw", milli),
}


def table(columns: Columns, *command: str) -> list[Record]:
    rows = csv.reader(output_of(*command).splitlines(), skipinitialspace=True)
    return [{key: read(cell) for (key, read), cell in zip(columns.values(), row)}
            for row in rows if len(row) == len(columns)]


def ask_nvidia_smi() -> list[Record]:
    def query(columns: Columns) -> list[Record]:
        return table(columns, "nvidia-smi", "--query-gpu=" + ",".join(columns),
                     "--format=csv,noheader,nounits")

    try:
        return query(NEWER_NVIDIA_COLUMNS)
    except NoAnswer:  # an older one refuses the whole query for one field that it does not know
        return query(NVIDIA_COLUMNS)


def ask_hl_smi() -> list[Record]:
    return table(GAUDI_COLUMNS, "hl-smi", "-Q", ",".join(GAUDI_COLUMNS), "-f", "csv,noheader")


def amd_driver(version: object) -> str | None:
    """For the module that comes with the kernel, which has no version, they give the kernel's."""
    return None if os.uname().release in str(version) else text(version)


def ask_amd_smi() -> list[Record]:
    def by_index(verb: str) -> dict[int, Record]:
        answer = json_of("amd-smi", verb, "--json")
        return {gpu["gpu"]: gpu for gpu in dig(answer, "gpu_data") or answer}

    facts, metrics = by_index("static"), by_index("metric")
    return [{
        "bus_id": bus_id(dig(gpu, "bus", "bdf")),
        "name": text(dig(gpu, "asic", "market_name")),
        "pci_id": hexadecimal(dig(gpu, "asic", "device_id"), "1002:{:04x}"),
        "target": text(dig(gpu, "asic", "target_graphics_version")),
        "compute_units": number(dig(gpu, "asic", "num_compute_units")),
        "driver_version": amd_driver(dig(gpu, "driver", "version")),
        "pcie_width": number(dig(gpu, "bus", "max_pcie_width")),
        "vram_bytes": mebi(dig(now, "mem_usage", "total_vram")),
        "mem_used_bytes": mebi(dig(now, "mem_usage", "used_vram")),
        "busy_percent": number(dig(now, "usage", "gfx_activity")),
        "power_mw": milli(dig(now, "power", "socket_power")),
        "temp_mc": first(*(milli(dig(now, "temperature", spot)) for spot in ("edge", "hotspot"))),
    } for index, gpu in facts.items() for now in [metrics.get(index)]]


def ask_rocm_smi() -> list[Record]:
    answer = json_of("rocm-smi", "--showbus", "--showproductname", "--showuniqueid",
                     "--showdriverversion", "--showmeminfo", "vram", "--showuse", "--showtemp",
                     "--showpower", "--showmaxpower", "--json")
    # The letter case of its keys changes from one release to the next.
    cards = [{key.lower(): value for key, value in card.items()} for card in answer.values()]
    return [{
        "bus_id": bus_id(card.get("pci bus")),
        "name": text(card.get("card series")),
        "uuid": hexadecimal(card.get("unique id"), "GPU-{:016x}"),
        "target": text(card.get("gfx version")),
        "driver_version": amd_driver(dig(answer, "system", "Driver version")),
        "vram_bytes": number(card.get("vram total memory (b)")),
        "mem_used_bytes": number(card.get("vram total used memory (b)")),
        "busy_percent": number(card.get("gpu use (%)")),
        "power_limit_mw": milli(card.get("max graphics package power (w)")),
        "power_mw": first(*(milli(card.get(f"{kind} graphics package power (w)"))
                            for kind in ("average", "current socket"))),
        "temp_mc": first(*(milli(card.get(f"temperature (sensor {spot}) (c)"))
                           for spot in ("edge", "junction"))),
    } for card in cards]


def ask_intel_xpu_smi() -> list[Record]:
    def ask(index: str) -> Record:
        gpu = json_of("xpu-smi", "discovery", "-d", index, "-j")
        try:
            stats = json_of("xpu-smi", "stats", "-d", index, "-j").get("device_level") or []
        except NoAnswer:
            stats = []
        now = {stat["metrics_type"]: stat.get("value") for stat in stats}
        return {
            "bus_id": bus_id(gpu.get("pci_bdf_address")),
            "name": text(gpu.get("device_name")),
            "pci_id": hexadecimal(gpu.get("pci_device_id"), "8086:{:04x}"),
            "mem_bytes": number(gpu.get("memory_physical_size_byte")) or None,
            "mem_used_bytes": mebi(now.get("XPUM_STATS_MEMORY_USED")),
            "power_mw": milli(now.get("XPUM_STATS_POWER")),
            "temp_mc": milli(now.get("XPUM_STATS_GPU_CORE_TEMPERATURE")),
        }

    listed = json_of("xpu-smi", "discovery", "-j")["device_list"]
    return [ask(str(int(gpu["device_id"]))) for gpu in listed]


def ask_kunlun_xpu_smi() -> list[Record]:
    """hwprobe reads the table, so this reads the other form."""
    head, *cards = re.split(r"^XPU (?=[\dA-Fa-f]+:)", output_of("xpu-smi", "-q"),
                            flags=re.MULTILINE)

    def field(part: str, label: str) -> str | None:
        match = re.search(rf"^\s*{label}\s*: (.*)", part, re.MULTILINE)
        return text(match[1]) if match else None

    return [{
        "bus_id": bus_id(card.split()[0]),
        "name": field(card, "Product Name"),
        "driver_version": field(head, "Driver Version"),
        "mem_bytes": mebi(field(card, r"Memory Usage\s+Total")),
        "mem_used_bytes": mebi(field(card.partition("Memory Usage")[2], "Used")),
        "busy_percent": number(field(card, "Xpu")),
        "temp_mc": milli(field(card, "XPU Current Temp")),
        "power_mw": milli(field(card, "Power Draw")),
        "power_limit_mw": milli(field(card, "Enforced Power Limit")),
    } for card in cards]


class Tool(NamedTuple):
    program: str
    drivers: str  # of the devices that it knows
    ask: Callable[[], list[Record]]
    lists_all: bool = False  # so that a usable device which it leaves out is a difference
    names_alike: bool = False  # hwprobe has its names from the same source
    memory_share: float = 0  # by which its total may differ from what a model can use

    def cards(self) -> dict[str, Record]:
        """By bus id, and without what it does not know."""
        try:
            records = self.ask()
        except (ValueError, TypeError, LookupError, AttributeError, csv.Error):
            records = []
        cards = {record["bus_id"]: {key: value for key, value in record.items()
                                    if value is not None and key != "bus_id"}
                 for record in records if record["bus_id"]}
        if not cards:
            raise NoAnswer(f"{self.program} named no PCI device in a form that is known here")
        return cards


TOOLS = [
    Tool("nvidia-smi", "nvidia", ask_nvidia_smi, lists_all=True, names_alike=True),
    Tool("amd-smi", "amdgpu", ask_amd_smi),
    Tool("rocm-smi", "amdgpu", ask_rocm_smi),
    Tool("xpu-smi", "i915 xe", ask_intel_xpu_smi, memory_share=0.06),
    Tool("xpu-smi", "kunlun", ask_kunlun_xpu_smi, lists_all=True, names_alike=True),
    Tool("hl-smi", "habanalabs", ask_hl_smi, lists_all=True),
]
