"""What compute hardware this machine has, whether it can be used, and when that changes.

Each function here asks afresh, as a new Probe would. Answers are plain dictionaries with the keys
of hwprobectl's JSON, and a key whose value is unknown is left out.
"""
from __future__ import annotations

from ._errors import Error, InvalidError, NoRoomError, ProbeWarning, TimedOutError
from ._events import Events
from ._library import version as _version
from ._probe import Probe
from ._records import (Accelerator, AcceleratorInstance, Advice, Cache, Cluster, Event, Finding,
                       Health, Instance, Job, Nic, NumaNode, Port, Process, Profile, Reading,
                       RuntimeDevice, Sensor)
from ._tables import Runtime

__all__ = [
    "Accelerator", "AcceleratorInstance", "Advice", "Cache", "Cluster", "Error", "Event", "Events",
    "Finding", "Health", "Instance", "InvalidError", "Job", "Nic", "NoRoomError", "NumaNode",
    "Port", "Probe", "ProbeWarning", "Process", "Profile", "Reading", "RuntimeDevice", "Sensor",
    "TimedOutError", "advise", "check", "devices", "events", "health", "jobs", "profile",
    "readings", "select", "sensors", "why_not",
]

__version__ = _version()


def profile(*, caller: bool = False) -> Profile:
    """The machine. With `caller`, devices that this process cannot use are unusable in it."""
    with Probe() as probe:
        return probe.profile(caller=caller)


def check(condition: str, *, machine: bool = False) -> bool:
    """Whether a condition such as "cuda gpu_mem>=8G" holds for this process, or the machine."""
    with Probe() as probe:
        return probe.check(condition, machine=machine)


def why_not(condition: str, *, machine: bool = False) -> str | None:
    """Why a condition does not hold, or None if it does."""
    with Probe() as probe:
        return probe.why_not(condition, machine=machine)


def select(selector: str, *, machine: bool = False) -> list[Accelerator]:
    """The accelerators, usable or not, that match a selector such as "usable mem>=20G"."""
    with Probe() as probe:
        return probe.select(selector, machine=machine)


def advise(*, need: float | str = 0, machine: bool = False) -> Advice:
    """The build, device, dtype and threads to start with, and where `need` ("20G") has room."""
    with Probe() as probe:
        return probe.advise(need=need, machine=machine)


def devices(runtime: Runtime | None = None) -> list[RuntimeDevice]:
    """The accelerators as this process's runtime numbers them: item 1 is PyTorch's "cuda:1"."""
    with Probe() as probe:
        return probe.devices(runtime)


def jobs() -> list[Job]:
    """Who uses, claims and waits for the accelerators."""
    with Probe() as probe:
        return probe.jobs()


def readings() -> list[Reading]:
    """Each accelerator's load, memory, power and processes of this moment."""
    with Probe() as probe:
        return probe.readings()


def sensors() -> list[Sensor]:
    """The temperatures."""
    with Probe() as probe:
        return probe.sensors()


def health() -> Health:
    """The machine's health and every finding, the worst first."""
    with Probe() as probe:
        return probe.health()


def events(*, since: int | None = None, instance: str | None = None) -> Events:
    """The daemon's events from now on, or after the one with this `seq` and `instance`."""
    with Probe() as probe:
        return probe.events(since=since, instance=instance)
