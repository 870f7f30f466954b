"""libhwprobe through ctypes: its prototypes, and who owns each pointer."""
from __future__ import annotations

import ctypes
import errno
import json
import operator
import os
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_uint, c_uint64, c_void_p
from typing import Any, Callable, Union

from ._errors import error_for

Text = Union[str, "os.PathLike[str]"]

ADVISE_MACHINE = 1

_OUT = POINTER(c_void_p)

# Each is the result and then the arguments, as in hwprobe.h.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hwprobe_version": (c_char_p,),
    "hwprobe_new": (c_int, _OUT),
    "hwprobe_free": (None, c_void_p),
    "hwprobe_use_local": (c_int, c_void_p),
    "hwprobe_use_root": (c_int, c_void_p, c_char_p),
    "hwprobe_use_file": (c_int, c_void_p, c_char_p),
    "hwprobe_set_config": (c_int, c_void_p, c_char_p),
    "hwprobe_set_timeout": (c_int, c_void_p, c_uint64),
    "hwprobe_set_autostart": (c_int, c_void_p, c_bool),
    "hwprobe_need_only": (c_int, c_void_p, c_char_p),
    "hwprobe_source": (c_char_p, c_void_p),
    "hwprobe_next_warning": (c_char_p, c_void_p),
    "hwprobe_message": (c_char_p, c_void_p),
    "hwprobe_get_profile": (c_int, c_void_p, _OUT),
    "hwprobe_get_sensors": (c_int, c_void_p, _OUT),
    "hwprobe_get_readings": (c_int, c_void_p, _OUT),
    "hwprobe_for_caller": (c_int, c_void_p, c_void_p, _OUT),
    "hwprobe_advise_for": (c_int, c_void_p, c_void_p, c_int64, c_uint, _OUT),
    "hwprobe_parse_size": (c_int, c_void_p, c_char_p, POINTER(c_int64)),
    "hwprobe_get_jobs": (c_int, c_void_p, c_void_p, _OUT),
    "hwprobe_get_runtime_devices": (c_int, c_void_p, c_void_p, c_char_p, _OUT),
    "hwprobe_check": (c_int, c_void_p, c_void_p, c_char_p),
    "hwprobe_select": (c_int, c_void_p, c_void_p, c_char_p, _OUT),
    "hwprobe_record_free": (None, c_void_p),
    "hwprobe_record_json": (c_int, c_void_p, _OUT),
    "hwprobe_watch_new": (c_int, c_void_p, _OUT),
    "hwprobe_watch_new_since": (c_int, c_void_p, c_char_p, c_uint64, _OUT),
    "hwprobe_watch_free": (None, c_void_p),
    "hwprobe_watch_fd": (c_int, c_void_p),
    "hwprobe_watch_next": (c_int, c_void_p, _OUT),
}


def _load() -> ctypes.CDLL:
    # A wheel has a library of its own. Otherwise it is the system's.
    bundled = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libhwprobe.so")
    try:
        library = ctypes.CDLL(bundled if os.path.exists(bundled) else "libhwprobe.so.0")
        for name, (result, *arguments) in _PROTOTYPES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"cannot load libhwprobe: {error}", name="hwprobe") from None
    return library


lib = _load()

# The process's own, which is not libc's where another allocator is preloaded.
_free = ctypes.CDLL(None).free
_free.restype, _free.argtypes = None, [c_void_p]


def version() -> str:
    return decode(lib.hwprobe_version())


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def encode(text: Text) -> bytes:
    """C would stop at a NUL, and answer another question."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise error_for(errno.EINVAL, f"there is a NUL character in {text!r}")
    return encoded


def count(name: str, value: int) -> int:
    """ctypes would wrap a number that does not fit."""
    if not 0 <= operator.index(value) < 2**63:
        raise error_for(errno.EINVAL, f"{name} is negative or too large: {value}")
    return value


def succeed(result: int) -> int:
    """For the functions that leave no message."""
    if result < 0:
        raise error_for(-result)
    return result


class Owned:
    """A pointer for the library to fill in, which is released by close() or by the collector."""

    def __init__(self, release: Callable[[c_void_p], None]) -> None:
        self.pointer = c_void_p()
        self._release = weakref.finalize(self, release, self.pointer)
        # A daemon thread may still be inside the library at exit.
        self._release.atexit = False

    @property
    def closed(self) -> bool:
        return not self._release.alive

    def close(self) -> None:
        self._release()

    def abandon(self) -> None:
        self._release.detach()


class Record(Owned):
    def __init__(self) -> None:
        super().__init__(lib.hwprobe_record_free)

    def value(self) -> Any:
        text = Owned(_free)
        succeed(lib.hwprobe_record_json(self.pointer, text.pointer))
        return json.loads(ctypes.string_at(text.pointer))
