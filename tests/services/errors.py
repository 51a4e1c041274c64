"""The one exception of this package."""


class ServiceError(Exception):
    """A server could not be installed, started or stopped."""
