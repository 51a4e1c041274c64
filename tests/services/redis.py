"""Redis from Debian, with nothing saved on disk."""

import redis

from tests.services.daemon import HOST
from tests.services.install import program
from tests.services.server import Server


class Redis(Server):
    @property
    def url(self) -> str:
        return f"redis://{HOST}:{self.daemon.port}/0"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        options = ["--bind", HOST, "--port", str(self.daemon.port), "--save", ""]
        return [program("redis-server", "redis-server"), *options], {}

    def ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, retry=None) as client:
                return bool(client.ping())
        except redis.ConnectionError:
            return False
