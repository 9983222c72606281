"""Errors that a user can act on. Each carries the exit code that the command line ends with."""


class AuditorError(Exception):
    """The base of every error that is shown as one message, with no traceback."""

    exit_code = 3


class UsageError(AuditorError):
    """A flag, setting or config file is wrong."""

    exit_code = 2


class InputError(UsageError):
    """A whole file or run folder cannot be read."""


class RowError(AuditorError):
    """One row cannot be audited. It is recorded as failed, and the run goes on."""

    exit_code = 2


class ModelError(AuditorError):
    """A model could not be loaded."""


class RunError(AuditorError):
    """A run could not be finished or stored."""
