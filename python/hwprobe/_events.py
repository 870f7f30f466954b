"""The daemon's events, for a thread that waits and for asyncio."""
from __future__ import annotations

import contextlib
import errno
import os
import select
import threading
import time
from typing import Iterator, cast

from ._errors import error_for
from ._library import Owned, Record, lib, succeed
from ._records import Event

# A signal that comes just before poll(), or to another thread, does not interrupt it, and Python
# runs the handler only once it has returned.
_LONGEST_POLL_SECONDS = 1.0


class Events:
    """A subscription for one reader, with `for` or `async for`. It outlasts daemon restarts."""

    def __init__(self, watch: Owned) -> None:
        self._watch: Owned | None = watch
        self._lock = threading.Lock()
        self._task_waits = False
        # A pipe for each wait. The lock is reentrant because a signal handler may call close().
        self._wakers: set[int] = set()
        self._wakers_lock = threading.RLock()

    def close(self) -> None:
        """Ends the iteration, also that of a task or a thread that is waiting."""
        # A call that a signal handler or a thread has cut into keeps the watch until it returns.
        self._watch = None
        with self._wakers_lock:
            while self._wakers:
                os.write(self._wakers.pop(), b".")

    def __enter__(self) -> Events:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Events:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def fileno(self) -> int:
        """Readable when get(0) has work, for another event loop."""
        watch = self._watch
        if not watch:
            raise error_for(errno.EBADF, "these Events are closed")
        with self._lock:
            return succeed(lib.hwprobe_watch_fd(watch.pointer))

    def get(self, timeout: float | None = None) -> Event | None:
        """The next event; None after `timeout` seconds without one, or once this is closed."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while (event := self._take()) is None and self._watch:
            left = deadline - time.monotonic()
            if not left > 0:
                break
            with self._descriptors() as fds:
                readable = select.poll()
                for fd in fds:
                    readable.register(fd, select.POLLIN)
                if fds:
                    readable.poll(1000 * min(left, _LONGEST_POLL_SECONDS))
        return event

    def __iter__(self) -> Events:
        return self

    def __next__(self) -> Event:
        event = self.get()
        if event is None:
            raise StopIteration
        return event

    def __aiter__(self) -> Events:
        return self

    async def __anext__(self) -> Event:
        # Nothing is awaited after an event is taken, so a cancellation loses none.
        while (event := self._take()) is None:
            if not self._watch:
                raise StopAsyncIteration
            await self._readable()
        return event

    def _take(self) -> Event | None:
        watch, event = self._watch, Record()
        with self._lock:
            if not watch or not succeed(lib.hwprobe_watch_next(watch.pointer, event.pointer)):
                return None
            return cast(Event, event.value())

    @contextlib.contextmanager
    def _descriptors(self) -> Iterator[tuple[int, ...]]:
        """What to wait on for an event or for close(). Empty if this is closed already."""
        woken, waker = os.pipe()
        try:
            with self._wakers_lock:
                self._wakers.add(waker)
            watch = self._watch
            with self._lock:
                fds = (succeed(lib.hwprobe_watch_fd(watch.pointer)), woken) if watch else ()
            yield fds
        finally:
            with self._wakers_lock:
                self._wakers.discard(waker)
            os.close(woken)
            os.close(waker)

    async def _readable(self) -> None:
        # Importing it takes longer than a probe does.
        import asyncio

        if self._task_waits:
            raise RuntimeError("another task is waiting for these events")
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        with self._descriptors() as fds:
            self._task_waits = True
            try:
                for fd in fds:
                    loop.add_reader(fd, woken.set)
                if fds:
                    await woken.wait()
            finally:
                self._task_waits = False
                for fd in fds:
                    loop.remove_reader(fd)
