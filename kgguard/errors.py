"""The errors that kgguard raises on purpose. Each message is one line that names the cause."""


class KgguardError(Exception):
    """The root of kgguard's errors. The command line prints the message and exits with 2."""


class InputError(KgguardError):
    """Input that is broken, ambiguous or past a limit."""


class ConfigError(KgguardError):
    """A configuration or rules file that cannot be used."""
