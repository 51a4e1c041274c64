"""The SPARQL protocol. A result is complete, or it is an error."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
import polars as pl
import urllib3

from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.rdf.results import quads_of
from kgguard.stores.sparql.terms import SCOPE

Binding = dict[str, dict[str, Any]]
"""A row of SPARQL's JSON results."""

_JSON, _TSV = "application/sparql-results+json", "text/tab-separated-values"
_COUNT = "kgguard_rows"
_TIMEOUT = urllib3.Timeout(connect=10, read=600)
_PASSING = (408, 429, 502, 503, 504)
_QUERY_PATH = re.compile(r"/(?:query|sparql)/?$")


class _RefusedError(StoreError):
    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class Endpoint:
    def __init__(self, url: str) -> None:
        self._url, self._headers = url, _login(os.environ)
        try:
            parts = urlsplit(url)
            self.name = f"{parts.scheme}://{parts.netloc}{parts.path}"
            if not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise StoreError("an endpoint's address is like http://host:3030/ds") from None
        beside = parts._replace(path=_QUERY_PATH.sub("/update", parts.path)).geturl()
        given = os.environ.get("SPARQL_UPDATE_URL")
        self._update_urls = [given] if given else list(dict.fromkeys([beside, url]))
        # A redirect is not followed, as it would take the login and the graph elsewhere.
        self._pool = urllib3.PoolManager(retries=False, timeout=_TIMEOUT, maxsize=4)

    def _post(self, url: str, kind: str, text: str, accept: str = "*/*") -> bytes:
        headers = {**self._headers, "Content-Type": f"application/{kind}", "Accept": accept}
        try:
            reply = self._pool.request("POST", url, body=text.encode(), headers=headers)
        except urllib3.exceptions.SSLError:
            raise StoreError(f"{self.name}: no trusted TLS connection could be made") from None
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            down = isinstance(error, urllib3.exceptions.ConnectTimeoutError | ValueError)
            raise UnreachableError(
                f"cannot reach {self.name}; is it running there?"
                if down
                else f"{self.name} broke off its answer, or took too long"
            ) from None
        if reply.status in (401, 403):
            raise _RefusedError(
                f"{self.name} refused the login; check SPARQL_USERNAME and SPARQL_PASSWORD, "
                "or SPARQL_TOKEN",
                reply.status,
            )
        if reply.status >= 300:
            plain = reply.headers.get("Content-Type", "").startswith("text/plain")
            said = reply.data.decode(errors="replace").strip().partition("\n")[0] if plain else ""
            cause = f"{self.name} answered {reply.status} to the {kind.removeprefix('sparql-')}"
            cause += f": {said[:200]}" if said and "://" not in said else ""
            raise (
                UnreachableError(cause)
                if reply.status in _PASSING
                else _RefusedError(cause, reply.status)
            )
        return reply.data

    def update(self, text: str) -> None:
        try:
            self._post(self._update_urls[0], "sparql-update", text)
        except _RefusedError as error:
            if error.status not in (404, 405, 415):
                raise
            if len(self._update_urls) == 1:
                raise StoreError(f"{error}; name its update URL in SPARQL_UPDATE_URL") from None
            del self._update_urls[0]
            self.update(text)

    def _json(self, query: str) -> Any:
        data = self._post(self._url, "sparql-query", query, _JSON)
        try:
            answer = msgspec.json.decode(data)
            return answer["boolean"] if "boolean" in answer else answer["results"]["bindings"]
        except (msgspec.DecodeError, KeyError, TypeError):
            raise self._garbled() from None

    def _garbled(self) -> StoreError:
        return UnreachableError(
            f"{self.name} gave no whole SPARQL result; it may have timed out, or be no endpoint"
        )

    def ask(self, pattern: str) -> bool:
        return self._json(f"ASK {{ {pattern} }}") is True

    def bindings(self, variables: str, pattern: str, prologue: str = "") -> list[Binding]:
        def fetch(query: str) -> tuple[list[Binding], list[str]]:
            rows = self._json(prologue + query)
            counts = [row[_COUNT]["value"] for row in rows if _COUNT in row]
            return [row for row in rows if _COUNT not in row], counts

        pages = self._complete(variables, pattern, fetch)
        rows = [row for page in pages for row in page]
        if len(pages) > 1 and any(t["type"] == "bnode" for row in rows for t in row.values()):
            raise self._too_many_for_blank_nodes(pages[0])
        return rows

    def select(self, variables: str, pattern: str) -> list[tuple[str, ...]]:
        """The value of each variable, which must be bound."""
        names = [name.removeprefix("?") for name in variables.split()]
        rows = self.bindings(variables, pattern)
        return [tuple(row[name]["value"] for name in names) for row in rows]

    def quads(self, pattern: str) -> pl.DataFrame:
        """The solutions for `?s ?p ?o ?g`, as `quads.SCHEMA`. TSV is much the fastest to read."""

        def fetch(query: str) -> tuple[pl.Series, list[str]]:
            data = self._post(self._url, "sparql-query", query, _TSV)
            try:
                lines = pl.read_lines(data).to_series()
            except pl.exceptions.PolarsError:
                raise self._garbled() from None
            if not (data.endswith(b"\n") and lines[0].startswith("?s\t?p\t?o\t?g")):
                raise self._garbled()
            counting = lines.str.starts_with("\t")
            counts = lines.filter(counting).str.extract(r"(\d+)").to_list()
            return lines.filter(~counting)[1:], counts

        pages = self._complete("?s ?p ?o ?g", pattern, fetch)
        rows = pl.concat(pages)
        if len(pages) > 1 and rows.str.contains(r"(?:^|\t|\( )_:").any():
            raise self._too_many_for_blank_nodes(pages[0])
        try:
            return quads_of(rows, SCOPE)
        except SyntaxError as error:
            raise StoreError(
                f"{self.name} gave a triple that cannot be read: {error.msg}"
            ) from None

    def _complete(
        self, variables: str, pattern: str, fetch: Callable[[str], tuple[Any, list[str]]]
    ) -> list[Any]:
        """The rows come with their count. If some are missing, they are fetched again in pages."""
        counting = f"SELECT (COUNT(*) AS ?{_COUNT}) {{ {pattern} }}"
        rows, counts = fetch(
            f"SELECT {variables} ?{_COUNT} {{ {{ {counting} }} UNION {{ {pattern} }} }}"
        )
        if counts == [str(len(rows))]:
            return [rows]

        def count() -> int:
            counts = fetch(f"SELECT {variables} ?{_COUNT} {{ {counting} }}")[1]
            if len(counts) != 1:
                raise self._garbled()
            return int(counts[0])

        total, size, pages, got = count(), max(len(rows), 1), list[Any](), 0
        while got < total or not pages:
            order = f"ORDER BY {variables} LIMIT {size} OFFSET {got}"
            pages.append(page := fetch(f"SELECT {variables} {{ {pattern} }} {order}")[0])
            got += len(page)
            if not len(page):
                break
        if got != total or count() != total:
            raise UnreachableError(
                f"{self.name} gave {got:,} of {total:,} rows; it cuts its results, or the graph "
                "changed while it was read in pages"
            )
        return pages

    def _too_many_for_blank_nodes(self, page: Any) -> StoreError:
        return StoreError(
            f"{self.name} cuts its results at about {len(page):,} rows, and blank nodes cannot be "
            "followed from one page to the next; raise its limit, or audit a dump"
        )

    def close(self) -> None:
        self._pool.clear()


def _login(environment: Mapping[str, str]) -> dict[str, str]:
    if token := environment.get("SPARQL_TOKEN", "").strip():
        return {"Authorization": f"Bearer {token}"}
    if user := environment.get("SPARQL_USERNAME"):
        login = f"{user}:{environment.get('SPARQL_PASSWORD', '')}"
        return urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
    return {}
