"""Reading a user's answers, such that an interruption loses none of them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from kospace.cli.process import TERMINATION_SIGNALS


class _PromptInterrupted(BaseException):
    pass


class Prompter:
    """While `defer_signals` is active, a signal ends the current prompt and every later one."""

    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._is_waiting = False

    @contextmanager
    def defer_signals(self) -> Iterator[None]:
        """Record Ctrl+C and termination signals. An ignored signal (`nohup`) stays ignored."""
        is_main_thread = threading.current_thread() is threading.main_thread()
        previous_handlers = {
            member: signal.signal(member, self._handle_signal)
            for member in signal.Signals
            if member.name in ("SIGINT", *TERMINATION_SIGNALS)
            and is_main_thread
            and signal.getsignal(member) not in (signal.SIG_IGN, None)
        }
        try:
            yield
        finally:
            for member, handler in previous_handlers.items():
                signal.signal(member, handler)

    def read_answer(self, prompt: str) -> str | None:
        """Return a stripped line of standard input, or None at its end or after a signal."""
        try:
            self._is_waiting = True
            try:
                if self.signal_number is not None or sys.stdin is None:
                    return None
                click.echo(prompt, nl=False)
                line = sys.stdin.buffer.readline()
            finally:
                self._is_waiting = False
        except _PromptInterrupted:
            line = b""
        if not (line and sys.stdin.isatty()):  # a terminal has echoed the line feed
            click.echo()
        # Deleting a Hangul syllable in a terminal's line editor can leave part of its bytes.
        return line.decode(sys.stdin.encoding, "ignore").strip() if line else None

    def _handle_signal(self, signal_number: int, frame: object) -> None:
        self.signal_number = self.signal_number or signal_number
        if self._is_waiting:
            self._is_waiting = False
            raise _PromptInterrupted
