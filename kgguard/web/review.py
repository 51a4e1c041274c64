"""The review page of `kgguard serve`. It holds nothing of the graph's, and asks the API for it."""

import json

from kgguard.web.assets import SIGNALS_SHOWN, assemble

_STYLES = ("base", "report", "charts", "review")
_SCRIPTS = (
    "elements",
    "timeline",
    "waterfall",
    "cards",
    "api",
    "queue",
    "entity",
    "ledger",
    "review",
)


def review_page() -> tuple[str, str]:
    """With its content security policy."""
    page, policy = assemble("review", _STYLES, _SCRIPTS, json.dumps(SIGNALS_SHOWN))
    return page, f"{policy}; connect-src 'self'; img-src data:; frame-ancestors 'none'"
