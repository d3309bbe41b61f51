"""The exceptions whose message is shown to the user without a traceback.

A message names a parameter in backticks, as in "`threshold` must be ...; received 2". The
commands replace each such name with its flag: see `kospace.cli.errors.FLAGS_BY_PARAMETER`.
"""


class KospaceError(ValueError):
    """Invalid input. The message is one line, with the constraint and the value received."""


class OptionError(KospaceError):
    """Arguments that are invalid whatever the input contains. A command exits with status 2."""


class ModelError(KospaceError):
    """A model that is unknown, corrupt or of a newer format."""


class WorkerError(RuntimeError):
    """A cluster or a worker process failed. It is not specific to a file, so the command stops."""
