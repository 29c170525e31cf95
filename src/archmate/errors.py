"""The failures that a user can fix. The UI shows their message and exits with 2."""


class ArchmateError(Exception):
    """The job could not be done; the message names the cause."""


class UsageError(ArchmateError):
    """An argument or an input file is wrong."""


class RepositoryError(ArchmateError):
    """A repository cannot be found, cloned or read."""


class RulesError(ArchmateError):
    """A rules file or a baseline is broken."""


class ConfigError(ArchmateError):
    """The settings are wrong."""


class ModelError(ArchmateError):
    """A model is missing, unreachable, or gave no usable reply."""


class Stopped(BaseException):
    """The user stopped the work. Like KeyboardInterrupt, it passes through `except Exception`."""


def describe(error: Exception) -> str:
    """What to tell the user about a failure."""
    if isinstance(error, ArchmateError) and len(error.args) == 1 and isinstance(error.args[0], str):
        return error.args[0]  # which may be a Phrase
    if isinstance(error, ArchmateError | OSError):
        return str(error)
    return f"internal error, {type(error).__name__}: {error}. Run the command with ARCHMATE_DEBUG=1 to see where."
