"""Start or stop the servers that the whole test suite shares."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.services import fuseki, neo4j, oxigraph, redis
from tests.services.daemon import Daemon
from tests.services.errors import ServiceError
from tests.services.install import SERVICES
from tests.services.server import Server

ENV = SERVICES / "env"


def shared_servers() -> dict[str, Server]:
    """Each server, by the variable that holds its address."""
    return {
        "KGGUARD_TEST_NEO4J": neo4j.Neo4j(SERVICES / f"neo4j-{neo4j.VERSION}", shared=True),
        "KGGUARD_TEST_FUSEKI": fuseki.Fuseki(SERVICES / f"fuseki-{fuseki.VERSION}", shared=True),
        "KGGUARD_TEST_OXIGRAPH": oxigraph.Oxigraph(SERVICES / "oxigraph", shared=True),
        "KGGUARD_TEST_REDIS": redis.Redis(SERVICES / "redis", shared=True),
    }


def start() -> None:
    """Start the servers that are not running, then write and print every address."""
    servers = shared_servers()
    with ThreadPoolExecutor() as pool:
        for started in [pool.submit(server.start) for server in servers.values()]:
            started.result()
    addresses = "".join(f"{variable}={server.url}\n" for variable, server in servers.items())
    ENV.write_text(addresses)
    print(addresses, end="")


def stop() -> None:
    """Stop every shared server, whichever release it is. Ports and data on disk are kept."""
    for daemon in Daemon.under(SERVICES):
        daemon.stop()
    ENV.unlink(missing_ok=True)


def main() -> None:
    actions = {"start": start, "stop": stop}
    parser = argparse.ArgumentParser(prog="python -m tests.services", description=__doc__)
    parser.add_argument("action", choices=actions)
    try:
        actions[parser.parse_args().action]()
    except ServiceError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
