"""The questions, and where their answers come from."""
from __future__ import annotations

import contextlib
import errno
import math
import re
import threading
import warnings
from ctypes import byref, c_int64
from typing import Any, Iterator, Literal, cast

from ._errors import ProbeWarning, error_for
from ._events import Events
from ._forks import after_fork, turn
from ._library import ADVISE_MACHINE, Owned, Record, Text, count, decode, encode, lib, succeed
from ._records import (Accelerator, Advice, Finding, Health, Job, Profile, Reading, RuntimeDevice,
                       Sensor)
from ._tables import Runtime, Source

_SEVERITIES = {"failed": 0, "degraded": 1}


def _closeness(no: str, device: dict[str, Any]) -> tuple[bool, bool, bool]:
    """How closely the words of a no point at the device: by id, by API or vendor, or by kind."""
    words = {"intel" if word == "xpu" else word for word in re.findall("[A-Za-z0-9]+", no)}
    return (device.get("id") in no.split(),
            not words.isdisjoint([device.get("vendor"), *device.get("apis", [])]),
            device.get("kind", "")[:3] in no)


class Probe:
    """A source of answers, which threads may share. It keeps its connection between questions.

    By default the daemon is asked, and without one the machine is probed. `local` never asks the
    daemon, `root` is a snapshot's folder and `file` a saved profile. `config` is another
    hwprobe.conf, and `timeout` limits each step of a question, in seconds. Without `autostart` the
    bus does not start a daemon that is stopped.
    """

    def __init__(self, *, local: bool = False, root: Text | None = None, file: Text | None = None,
                 config: Text | None = None, timeout: float | None = None,
                 autostart: bool = True) -> None:
        if sum((local, root is not None, file is not None)) > 1:
            raise error_for(errno.EINVAL, "give only one of local, root and file")
        if timeout is not None and not 0 < timeout < 2**40:
            raise error_for(errno.EINVAL, f"timeout is a time above 0, or None, not {timeout}")

        self._settings: list[tuple[Any, ...]] = [(lib.hwprobe_set_autostart, autostart)]
        if local:
            self._settings.append((lib.hwprobe_use_local,))
        for function, path in ((lib.hwprobe_use_root, root), (lib.hwprobe_use_file, file),
                               (lib.hwprobe_set_config, config)):
            if path is not None:
                self._settings.append((function, encode(path)))
        if timeout is not None:
            self._settings.append((lib.hwprobe_set_timeout, math.ceil(timeout * 1e6)))
        self._lock = threading.Lock()
        with turn(self._lock):
            self._open()
        after_fork(self)

    def _open(self) -> None:
        self._is_inherited = False
        self._handle = Owned(lib.hwprobe_free)
        succeed(lib.hwprobe_new(self._handle.pointer))
        for setting in self._settings:
            self._call(*setting)

    def _after_fork(self) -> None:
        """The handle and its workers are the parent's, so the child opens its own."""
        self._lock = threading.Lock()
        self._is_inherited |= not self._handle.closed
        self._handle.abandon()

    def close(self) -> None:
        with turn(self._lock):
            self._is_inherited = False
            self._handle.close()

    def __enter__(self) -> Probe:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def source(self) -> Source | Literal[""]:
        """Of the last answer: "daemon", "local", "snapshot" or "file"; "" before the first."""
        with self._turn():
            return cast(Source, decode(lib.hwprobe_source(self._handle.pointer)))

    def profile(self, *, caller: bool = False) -> Profile:
        """The machine. With `caller`, devices that this process cannot use are unusable in it."""
        with self._turn():
            return cast(Profile, self._profile(None, caller).value())

    def check(self, condition: str, *, machine: bool = False) -> bool:
        """Whether a condition such as "cuda gpu_mem>=8G" holds for this process, or the machine."""
        return self.why_not(condition, machine=machine) is None

    def why_not(self, condition: str, *, machine: bool = False) -> str | None:
        """Why a condition does not hold, or None if it does."""
        with self._turn():
            # As in hwprobectl check: a GPU that is only hidden from us does not make "!gpu" hold.
            profile = self._profile(condition, False)
            if not self._call(lib.hwprobe_check, profile.pointer, encode(condition)):
                return self._message()
            if machine:
                return None
            mine = self._ask(lib.hwprobe_for_caller, profile.pointer)
            if self._call(lib.hwprobe_check, mine.pointer, encode(condition)):
                return None
            pairs = zip(profile.value()["accelerators"], mine.value()["accelerators"])
            no = self._message()
            changed = [(_closeness(no, device), own) for device, own in pairs if own != device]
            lacking = max(changed, key=lambda pair: pair[0])[1].get("reason", "") if changed else ""
            ending = "" if lacking and lacking in no else f". {lacking}"
            return f"true of the machine, but not for this process: {no}{ending}".rstrip()

    def select(self, selector: str, *, machine: bool = False) -> list[Accelerator]:
        """The accelerators, usable or not, that match a selector such as "usable mem>=20G"."""
        with self._turn():
            profile = self._profile(None, not machine)
            matches = self._ask(lib.hwprobe_select, profile.pointer, encode(selector))
            return cast("list[Accelerator]", matches.value()["accelerators"])

    def advise(self, *, need: float | str = 0, machine: bool = False) -> Advice:
        """The build, device, dtype and threads to start with, and where `need` has room.

        That is a number of bytes, or a size such as "20G".
        """
        with self._turn():
            need_bytes = self._size(need)
            profile = self._profile("", False)
            advice = self._ask(lib.hwprobe_advise_for, profile.pointer, need_bytes,
                               ADVISE_MACHINE if machine else 0)
            return cast(Advice, advice.value())

    def devices(self, runtime: Runtime | None = None) -> list[RuntimeDevice]:
        """The accelerators as this process's runtime numbers them: item 1 is PyTorch's "cuda:1"."""
        with self._turn():
            profile = self._profile("", False)
            found = self._ask(lib.hwprobe_get_runtime_devices, profile.pointer,
                              None if runtime is None else encode(runtime))
            return cast("list[RuntimeDevice]", found.value()["accelerators"])

    def jobs(self) -> list[Job]:
        """Who uses, claims and waits for the accelerators."""
        with self._turn():
            profile = self._profile("gpus readings", False)
            found = self._ask(lib.hwprobe_get_jobs, profile.pointer)
            return cast("list[Job]", found.value()["jobs"])

    def readings(self) -> list[Reading]:
        """Each accelerator's load, memory, power and processes of this moment."""
        with self._turn():
            return cast("list[Reading]", self._ask(lib.hwprobe_get_readings).value()["readings"])

    def sensors(self) -> list[Sensor]:
        """The temperatures."""
        with self._turn():
            return cast("list[Sensor]", self._ask(lib.hwprobe_get_sensors).value()["sensors"])

    def health(self) -> Health:
        """The machine's health and every finding, the worst first."""
        with self._turn():
            profile: Profile = self._profile("thermal_state", False).value()
        if "health" not in profile:
            raise error_for(errno.ENODATA, "this profile says nothing of health; "
                            "save it again with: hwprobectl profile")

        findings: list[Finding] = list(profile.get("findings", []))
        for device in profile["accelerators"]:
            findings += device.get("findings", [])
        for nic in profile.get("nics", []):
            findings += nic.get("findings", [])
        findings.sort(key=lambda finding: (_SEVERITIES.get(finding["severity"], len(_SEVERITIES)),
                                           finding["since_usec"], finding["subject"],
                                           finding["code"]))
        return {"health": profile["health"], "findings": findings,
                "unchecked": profile.get("unchecked", [])}

    def events(self, *, since: int | None = None, instance: str | None = None) -> Events:
        """The daemon's events from now on, or after the one with this `seq` and `instance`."""
        if since is None and instance is not None:
            raise error_for(errno.EINVAL, "an instance needs since, the seq of the last event seen")

        watch = Owned(lib.hwprobe_watch_free)
        with self._turn():
            if since is None:
                self._call(lib.hwprobe_watch_new, watch.pointer)
            else:
                self._call(lib.hwprobe_watch_new_since, encode(instance) if instance else None,
                           count("since", since), watch.pointer)
        return Events(watch)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """The library takes one thread at a time. Warnings wait, since a handler may ask again."""
        with turn(self._lock):
            if self._is_inherited:
                self._open()
            if self._handle.closed:
                raise error_for(errno.EBADF, "this Probe is closed")
            yield
            said = []
            while warning := lib.hwprobe_next_warning(self._handle.pointer):
                said.append(decode(warning))
        for warning in said:
            warnings.warn(warning, ProbeWarning, stacklevel=4)

    def _size(self, size: float | str) -> int:
        if isinstance(size, float) and math.isfinite(size):
            size = math.ceil(size)
        text = size if isinstance(size, str) else str(count("need", cast(int, size)))
        result = c_int64()
        self._call(lib.hwprobe_parse_size, encode(text), byref(result))
        return result.value

    def _message(self) -> str:
        return decode(lib.hwprobe_message(self._handle.pointer))

    def _call(self, function: Any, *arguments: object) -> int:
        result: int = function(self._handle.pointer, *arguments)
        if result < 0:
            raise error_for(-result, self._message())
        return result

    def _ask(self, function: Any, *arguments: object) -> Record:
        answer = Record()
        self._call(function, *arguments, answer.pointer)
        return answer

    def _profile(self, needs: str | None, caller: bool) -> Record:
        """Slow hardware that does not bear on the keys or tags in `needs` is left alone."""
        self._call(lib.hwprobe_need_only, None if needs is None else encode(needs))
        profile = self._ask(lib.hwprobe_get_profile)
        return self._ask(lib.hwprobe_for_caller, profile.pointer) if caller else profile
