"""Ctrl-C, SIGTERM and a lost terminal end a command by an exception, so that it tidies up."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

WORDS = {"SIGINT": "interrupted", "SIGTERM": "terminated", "SIGHUP": "hung up"}
# `timeout` and some shells send one signal twice, and the second must not cut the tidying short.
_ECHO_SECONDS = 2.0


class Stopped(BaseException):
    """Not a KeyboardInterrupt, to which click would add a line of its own."""

    def __init__(self, cause: signal.Signals) -> None:
        self.cause = cause


class _Handler:
    def __init__(self) -> None:
        self.cause: signal.Signals | None = None
        self._deaf_until = 0.0
        self.usual_hook = sys.unraisablehook

    def __call__(self, number: int, _: object) -> None:
        if sys.platform != "win32" and number in signal.pthread_sigmask(signal.SIG_BLOCK, ()):
            # Another thread took it while this one holds signals back to start workers.
            signal.pthread_kill(threading.get_ident(), number)
        elif time.monotonic() >= self._deaf_until:
            self.cause = signal.Signals(number)
            self._deaf_until = time.monotonic() + _ECHO_SECONDS
            raise Stopped(self.cause)

    def on_unraisable(self, event: Any) -> None:
        """Python drops an exception that is raised inside a finaliser, so send the signal again."""
        if isinstance(event.exc_value, Stopped):
            threading.Timer(0.05, signal.raise_signal, [event.exc_value.cause]).start()
            self._deaf_until = 0.0
        else:
            self.usual_hook(event)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    handler = _Handler()
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (each for each in signal.Signals if each.name in WORDS):
                if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                    restore.callback(signal.signal, number, signal.signal(number, handler))
            restore.callback(setattr, sys, "unraisablehook", handler.usual_hook)
            sys.unraisablehook = handler.on_unraisable
        try:
            yield
        except Exception as error:
            if handler.cause is None:
                raise
            # An interrupted import, for one, comes out as an ImportError.
            raise Stopped(handler.cause) from error
