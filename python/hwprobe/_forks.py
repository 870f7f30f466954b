"""Makes fork() wait for the questions that other threads are asking.

Libraries below ours, such as those that look up users, have locks that a child would find taken.
"""
from __future__ import annotations

import contextlib
import os
import threading
import weakref
from typing import Callable, Iterator

# Longer than a hung device holds up a question.
_PATIENCE_SECONDS = 15

_changed = threading.Condition()
_questions = 0
_forks = 0
_methods: set[weakref.WeakMethod[Callable[[], None]]] = set()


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


def after_fork(method: Callable[[], None]) -> None:
    """Has each child call a method, for as long as its object lives."""
    _methods.add(weakref.WeakMethod(method, _methods.discard))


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
    for reference in list(_methods):
        if method := reference():
            method()


os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
