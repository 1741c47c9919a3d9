"""Makes Ctrl-C stop the command, whatever it is in the middle of. This module imports nothing heavy."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_RETRY_SECONDS = 0.05


@contextmanager
def reliable_ctrl_c() -> Iterator[None]:
    """Inside this, Ctrl-C always comes out as `KeyboardInterrupt`.

    Left alone, it becomes an `ImportError` while an extension module loads, and Python drops it if it falls in a
    finalizer or in a callback from C, which the compiler is full of.
    """
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # the caller has its own plans for Ctrl-C
        return
    was_pressed, report_unraisable = False, sys.unraisablehook
    retries: list[threading.Timer] = []

    def interrupt(*_: object) -> None:
        nonlocal was_pressed
        was_pressed = True
        raise KeyboardInterrupt

    def try_again(dropped: Any) -> None:
        if isinstance(dropped.exc_value, KeyboardInterrupt):
            retries.append(threading.Timer(_RETRY_SECONDS, interrupt_main))
            retries[-1].start()
        elif not was_pressed:
            report_unraisable(dropped)

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = try_again
    try:
        yield
    except Exception:
        if was_pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        for retry in retries:
            retry.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if not was_pressed:  # else objects that were left half made will complain as they are freed
            sys.unraisablehook = report_unraisable
