"""Process-wide set-up for the commands: standard streams and termination signals."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

TERMINATION_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # each platform has two of them
_CLEANUP_TIMEOUT_SECONDS = 5


def prepare_standard_streams() -> None:
    """Make messages safe to print, whether a stream is closed or cannot encode them."""
    # An output file must not get a closed standard descriptor, to which native libraries log.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def discard_unwritable_output() -> None:
    """Drop buffered output whose write failed, or the interpreter reports it again at exit."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with open(os.devnull, "wb") as null_device:
                os.dup2(null_device.fileno(), stream.fileno())


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Turn a termination signal into `SystemExit`, so that temporary files and workers are removed.

    The exit status is 128 plus the signal's number. An ignored signal (`nohup`) stays ignored.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    available = (member for member in signal.Signals if member.name in TERMINATION_SIGNALS)
    handled = [
        member
        for member in available
        if is_main_thread and signal.getsignal(member) == signal.SIG_DFL
    ]
    is_exiting = False

    def handle_signal(signal_number: int, frame: object) -> None:
        nonlocal is_exiting
        if is_exiting:  # a repeated signal must not interrupt the cleanup
            return
        is_exiting = True
        # The cleanup can block, on a full pipe or on a worker that died in mid-write.
        watchdog = threading.Timer(_CLEANUP_TIMEOUT_SECONDS, os._exit, [128 + signal_number])
        watchdog.daemon = True
        watchdog.start()
        sys.exit(128 + signal_number)

    for member in handled:
        signal.signal(member, handle_signal)
    try:
        yield
    finally:
        for member in handled:
            signal.signal(member, signal.SIG_DFL)
