"""Makes fork() wait for the questions that other threads are asking.

Libraries below ours, such as those that look up users, have locks that a child would find taken.
"""
from __future__ import annotations

import contextlib
import os
import threading
import weakref
from typing import Iterator, Protocol

# Longer than a hung device holds up a question.
_PATIENCE_SECONDS = 15

_changed = threading.Condition()
_questions = 0
_forks = 0


class _Inherited(Protocol):
    def _after_fork(self) -> None: ...


_inherited: weakref.WeakSet[_Inherited] = weakref.WeakSet()


@contextlib.contextmanager
def turn(lock: threading.Lock) -> Iterator[None]:
    """Holds `lock`, and keeps other threads from forking."""
    global _questions
    with lock:
        with _changed:
            _changed.wait_for(lambda: not _forks)
            _questions += 1
        try:
            yield
        finally:
            with _changed:
                _questions -= 1
                _changed.notify_all()


def after_fork(inherited: _Inherited) -> None:
    """Has each child call its _after_fork(), for as long as it lives."""
    _inherited.add(inherited)


def _before() -> None:
    global _forks
    with _changed:
        _forks += 1
        _changed.wait_for(lambda: not _questions, _PATIENCE_SECONDS)


def _in_parent() -> None:
    global _forks
    with _changed:
        _forks -= 1
        _changed.notify_all()


def _in_child() -> None:
    global _changed, _questions, _forks
    _changed, _questions, _forks = threading.Condition(), 0, 0
    for inherited in list(_inherited):
        inherited._after_fork()


os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
