"""`kgguard serve`."""

import os
import sys
from argparse import Namespace
from functools import partial

from kgguard.cli.judging import judge_of
from kgguard.cli.reading import guard_of
from kgguard.cli.running import together, until_stopped
from kgguard.cli.terminal import say
from kgguard.cli.watch import loops
from kgguard.errors import ConfigError


def serve(arguments: Namespace) -> int:
    """Serve a store until it is stopped."""
    try:
        from kgguard.server import app
    except ImportError as error:
        raise ConfigError("serve needs an extra: pip install 'kgguard[serve]'") from error
    if arguments.judge and not arguments.watch:
        raise ConfigError("a judge works beside watch; add --watch, or run kgguard worker")
    token = os.environ.get("KGGUARD_TOKEN") or None

    def on_ready(url: str) -> None:
        say(f"Serving {guard.keeper.store.name} at {url}")
        sys.stdout.flush()

    with until_stopped() as stop, guard_of(arguments, create=True) as guard:
        guard.keeper.require_agreement()
        serving = partial(app.serve, guard, arguments.host, arguments.port, token, stop, on_ready)
        beside = loops(guard, judge_of(arguments), arguments, stop) if arguments.watch else []
        together(stop, serving, *beside)
    return 0
