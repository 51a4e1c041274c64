"""The SPARQL protocol. A result is complete, or it is an error."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
import polars as pl
import urllib3

from kgguard.errors import StoreError, UnreachableError
from kgguard.formats.rdf.results import quads_of
from kgguard.stores.sparql.terms import SCOPE

Binding = dict[str, dict[str, Any]]
"""A row of SPARQL's JSON results."""

_JSON, _TSV = "application/sparql-results+json", "text/tab-separated-values"
_PASSWORD = "SPARQL_PASSWORD"
_COUNT = "kgguard_rows"
_TIMEOUT = urllib3.Timeout(connect=10, read=600)
_PASSING = (408, 429, 502, 503, 504)
_PAGE = 10_000  # rows asked for at least; a server that cuts them gives fewer
_QUERY_PATH = re.compile(r"/(?:query|sparql)/?$")


class RefusedError(StoreError):
    """The server answered with an HTTP status that a repeat will not change."""

    def __init__(self, text: str, status: int) -> None:
        super().__init__(text)
        self.status = status


class Endpoint:
    def __init__(self, url: str) -> None:
        given = os.environ.get("SPARQL_UPDATE_URL", "").strip()
        self._url, self._headers = url, _login(os.environ)
        _require_url(url, "an endpoint's address")
        parts = urlsplit(url)
        self.name = f"{parts.scheme}://{parts.netloc}{parts.path}"
        beside = parts._replace(path=_QUERY_PATH.sub("/update", parts.path)).geturl()
        self._update_urls = [given] if given else list(dict.fromkeys([beside, url]))
        self._update_name = "SPARQL_UPDATE_URL" if given else self.name
        self._pool = urllib3.PoolManager(retries=False, timeout=_TIMEOUT, maxsize=4)

    def _post(self, url: str, kind: str, text: str, accept: str = "*/*") -> bytes:
        name = self._update_name if kind == "update" else self.name
        headers = {**self._headers, "Content-Type": f"application/sparql-{kind}", "Accept": accept}
        try:
            # A redirect is not followed, as it would take the login and the graph elsewhere.
            reply = self._pool.request(
                "POST", url, body=text.encode(), headers=headers, redirect=False
            )
        except urllib3.exceptions.SSLError:
            raise StoreError(f"{name}: no trusted TLS connection could be made") from None
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            down = isinstance(error, urllib3.exceptions.ConnectTimeoutError | ValueError)
            raise UnreachableError(
                f"cannot reach {name}; is it running there?"
                if down
                else f"{name} broke off its answer, or took too long"
            ) from None
        if reply.status < 300:
            return reply.data
        cause = f"{name} answered {reply.status} to the {kind}"
        if reply.status in (401, 403):
            cause = f"{name} refused the login; check SPARQL_USERNAME and SPARQL_PASSWORD, or "
            cause += "SPARQL_TOKEN"
        elif reply.status < 400:
            cause += ", a redirect, which is not followed; give the address that it leads to"
        elif reply.headers.get("Content-Type", "").startswith("text/plain"):
            said = reply.data.decode(errors="replace").strip().partition("\n")[0]
            cause += f": {said[:200]}" if said and not self._tells_secret(said, url) else ""
        if reply.status in _PASSING:
            raise UnreachableError(cause)
        raise RefusedError(cause, reply.status)

    def _tells_secret(self, said: str, url: str) -> bool:
        """A server's error may repeat the request."""
        parts = urlsplit(url)
        secrets = [pair.split("=", 1)[-1] for pair in parts.query.split("&")]
        secrets += [*self._headers.get("authorization", "").split()[1:], os.getenv(_PASSWORD, "")]
        secrets += [parts.path] * (parts.path not in self.name)
        return any(each and unquote(each) in unquote(said) for each in secrets)

    def update(self, text: str) -> None:
        """It keeps to the first of the likely URLs that takes an update."""
        for url in self._update_urls:
            _require_url(url, self._update_name)
            try:
                self._post(url, "update", text)
            except RefusedError as error:
                if error.status not in (404, 405, 415) or self._update_name != self.name:
                    raise
                refusal = error
            else:
                self._update_urls = [url]
                return
        raise StoreError(f"{refusal}; name its update URL in SPARQL_UPDATE_URL")

    def _json(self, query: str, *keys: str) -> Any:
        try:
            answer = msgspec.json.decode(self._post(self._url, "query", query, _JSON))
            return reduce(getitem, keys, answer)
        except (msgspec.DecodeError, UnicodeError, KeyError, TypeError):
            raise self._garbled() from None

    def _garbled(self) -> StoreError:
        return UnreachableError(
            f"{self.name} gave no whole SPARQL result; it may have timed out, or be no endpoint"
        )

    def ask(self, pattern: str) -> bool:
        return self._json(f"ASK {{ {pattern} }}", "boolean") is True

    def bindings(
        self, variables: str, pattern: str, prologue: str = "", dataset: str = ""
    ) -> list[Binding]:
        """`dataset` is the query's FROM clauses."""

        def fetch(query: str) -> tuple[list[Binding], list[str]]:
            query = prologue + query.replace("{", dataset + " {", 1)
            rows = self._json(query, "results", "bindings")
            counts = [row[_COUNT]["value"] for row in rows if _COUNT in row]
            return [row for row in rows if _COUNT not in row], counts

        def has_blank(rows: list[Binding]) -> bool:
            return b'"type":"bnode"' in msgspec.json.encode(rows)  # in triple terms too

        return [
            row for page in self._complete(variables, pattern, fetch, has_blank) for row in page
        ]

    def select(self, variables: str, pattern: str) -> list[tuple[str, ...]]:
        """The value of each variable, which must be bound."""
        names = [name.removeprefix("?") for name in variables.split()]
        rows = self.bindings(variables, pattern)
        return [tuple(row[name]["value"] for name in names) for row in rows]

    def tally(self, pattern: str) -> dict[str, int]:
        """How many solutions each `?p` has. Their sum vouches for them, so it groups only once."""
        grouped = f"SELECT ?p (COUNT(*) AS ?n) {{ {pattern} }} GROUP BY ?p"
        query = (
            f"SELECT * {{ {{ SELECT (COUNT(*) AS ?n) {{ {pattern} }} }} UNION {{ {grouped} }} }}"
        )
        rows = self._json(query, "results", "bindings")
        counts = {row["p"]["value"]: int(row["n"]["value"]) for row in rows if "p" in row}
        if [int(row["n"]["value"]) for row in rows if "p" not in row] == [sum(counts.values())]:
            return counts
        return {predicate: int(count) for predicate, count in self.select("?p ?n", grouped)}

    def quads(self, pattern: str) -> pl.DataFrame:
        """The solutions for `?s ?p ?o ?g`, as `quads.SCHEMA`. TSV is much the fastest to read."""

        def fetch(query: str) -> tuple[pl.Series, list[str]]:
            data = self._post(self._url, "query", query, _TSV)
            try:
                lines = pl.read_lines(data).to_series()
            except pl.exceptions.PolarsError:
                raise self._garbled() from None
            whole = data.endswith(b"\n") and not lines[-1].startswith("#")  # Fuseki's timeout
            if not (whole and lines[0].startswith("?s\t?p\t?o\t?g")):
                raise self._garbled()
            counting = lines.str.starts_with("\t")
            counts = lines.filter(counting).str.extract(r"(\d+)").to_list()
            return lines.filter(~counting)[1:], counts

        def has_blank(rows: pl.Series) -> bool:
            return rows.str.contains(r"(?:^|\t)_:|\t<<\(.* _:").any()

        rows = pl.concat(self._complete("?s ?p ?o ?g", pattern, fetch, has_blank))
        try:
            return quads_of(rows, SCOPE)
        except SyntaxError as error:
            raise StoreError(
                f"{self.name} gave a triple that cannot be read: {error.msg}"
            ) from None

    def _complete(
        self,
        variables: str,
        pattern: str,
        fetch: Callable[[str], tuple[Any, list[str]]],
        has_blank: Callable[[Any], bool],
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

        total, size = count(), max(len(rows), _PAGE)
        pages, got, overlap = list[Any](), 0, list[Any]()
        while got < total or not pages:
            # A page starts with the last row of the one before, which shows that none has shifted.
            order = f"ORDER BY {variables} LIMIT {size} OFFSET {got - len(overlap)}"
            page = fetch(f"SELECT {variables} {{ {pattern} }} {order}")[0]
            if len(page) < total and has_blank(page):
                raise StoreError(
                    f"{self.name} cuts its results at about {len(page):,} rows, and blank nodes "
                    "cannot be followed from one page to the next; raise its limit, or audit a dump"
                )
            pages.append(page[len(overlap) :])
            if not len(page) or list(page[: len(overlap)]) != overlap:
                break
            got += len(pages[-1])
            overlap = list(page[1:][-1:])
        if got != total or count() != total:
            raise UnreachableError(
                f"{self.name} gave {got:,} of {total:,} rows; it cuts its results, or the graph "
                "changed while it was read in pages"
            )
        return pages

    def close(self) -> None:
        self._pool.clear()


def _require_url(url: str, name: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.username is not None:
            raise StoreError(f"{name} must hold no login; set SPARQL_USERNAME and SPARQL_PASSWORD")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    raise StoreError(f"{name} must be like http://host:3030/ds")


def _login(environment: Mapping[str, str]) -> dict[str, str]:
    if token := environment.get("SPARQL_TOKEN", "").strip():
        return {"authorization": f"Bearer {token}"}
    if user := environment.get("SPARQL_USERNAME"):
        login = f"{user}:{environment.get(_PASSWORD, '')}"
        return urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
    return {}
