"""Real servers on loopback, without Docker: `python -m tests.services start|stop`."""
