"""The errors that kgguard raises on purpose. Each message is one line that names the cause."""


class KgguardError(Exception):
    """The root of kgguard's errors. The command line prints the message and exits with 2."""


class InputError(KgguardError):
    """Input that is broken, ambiguous or past a limit."""


class ConfigError(KgguardError):
    """A configuration or rules file that cannot be used."""


class StoreError(KgguardError):
    """A store that refused an operation. What its last transaction began is not written."""


class UnreachableError(StoreError):
    """A store that does not answer now, and may later."""


class JudgeUnreachableError(KgguardError):
    """A judge that does not answer now, and may later. Its cases stay open."""


class TooManyRemovalsError(KgguardError):
    """A run stopped because it would remove a large share of a predicate's facts."""
