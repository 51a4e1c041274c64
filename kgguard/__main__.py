"""`python -m kgguard`."""

from kgguard.cli.main import main

raise SystemExit(main())
