"""`openai:MODEL`: any server with OpenAI's chat API, at `OPENAI_BASE_URL`."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cached_property
from itertools import product
from threading import Lock
from typing import Any, NamedTuple

import msgspec
import openai

from kgguard.errors import ConfigError, JudgeUnreachableError
from kgguard.judge.backends.protocol import DESCRIPTION_TOKENS, Prompt, Reply
from kgguard.judge.backends.reading import chances, without_thought
from kgguard.judge.tuning import Tuning

TIMEOUT = 120.0
"""Seconds for one request. The client tries each twice more, and heeds `Retry-After`."""

_AT_ONCE = 8
_ANSWER_TOKENS = 16
_THINKING_TOKENS = 4096  # a model that reasons first spends its limit on that
_LIKELIEST = 5  # some servers give no more
_REFUSALS = (400, 403, 413, 422)
_URL = re.compile(r"https?://(?:[^\s/@]*@)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?(?:/\S*)?")
_TRIAL = Prompt("Answer the question.", "Is snow white? Answer Yes or No.", ("Yes", "No"))


def connect(name: str) -> "Remote":
    return Remote(name)


class _Settings(NamedTuple):
    """What a server takes."""

    logprobs: bool
    temperature: bool
    limit: tuple[str, bool] | None  # its name, and whether it leaves room to think

    def options(self, prompt: Prompt) -> dict[str, Any]:
        options: dict[str, Any] = {"temperature": 0} if self.temperature else {}
        if self.logprobs and prompt.choices:
            options |= {"logprobs": True, "top_logprobs": _LIKELIEST}
        if self.limit:
            options[self.limit[0]] = _THINKING_TOKENS if self.limit[1] else _reply_tokens(prompt)
        return options


_LIMITS = (*product(("max_tokens", "max_completion_tokens"), (False, True)), None)
_ALL_SETTINGS = [_Settings(*each) for each in product((True, False), (True, False), _LIMITS)]


class _Token(msgspec.Struct):
    token: str
    logprob: float | None = None
    top_logprobs: list["_Token"] | None = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Part(msgspec.Struct):
    type: str = ""
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None  # some servers send the thinking as a part

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class _RefusedError(Exception):
    """The server will not take this request."""


def _reply_tokens(prompt: Prompt) -> int:
    return _ANSWER_TOKENS if prompt.choices else DESCRIPTION_TOKENS


def _is_cut_short(completion: _Completion) -> bool:
    """As when a model has spent its limit on thinking."""
    choice = completion.choices[0]
    silent = not without_thought(choice.message.text).strip()
    return silent and choice.finish_reason == "length"


class Remote:
    tuning = Tuning()

    def __init__(self, name: str) -> None:
        self._name, self._url = name, os.environ.get("OPENAI_BASE_URL") or None
        self.identity = f"openai:{name} {self._url}"
        self._settings, self._proven, self._probing = _ALL_SETTINGS[0], False, Lock()

    @cached_property
    def _client(self) -> openai.OpenAI:
        if not ((key := os.environ.get("OPENAI_API_KEY", "").strip()) or self._url):
            raise ConfigError("set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own")
        if not (key.isascii() and key.isprintable()):
            raise ConfigError("OPENAI_API_KEY holds a character that no key has")
        if self._url and not _URL.fullmatch(self._url):
            raise ConfigError("OPENAI_BASE_URL must be like http://localhost:8000/v1")
        url = (
            self._url or "https://api.openai.com/v1"
        )  # the client would take an empty one as it is
        return openai.OpenAI(api_key=key or "none", base_url=url, timeout=TIMEOUT)

    def size(self, prompt: Prompt) -> int:
        """A token has about four bytes of English, and three of most else."""
        return len((prompt.instruction + prompt.text).encode()) // 3 + 16 + _reply_tokens(prompt)

    def ask(self, prompts: Sequence[Prompt]) -> Iterator[tuple[Prompt, Reply]]:
        if prompts and not self._proven:
            yield prompts[0], self._reply(prompts[0])
            prompts, self._proven = prompts[1:], True
        pool, failures = ThreadPoolExecutor(_AT_ONCE), list[JudgeUnreachableError]()

        def reply(prompt: Prompt) -> Reply | None:
            """A server that keeps failing is left in peace."""
            try:
                return self._reply(prompt) if len(failures) < _AT_ONCE else None
            except JudgeUnreachableError as error:
                failures.append(error)
                return None

        try:
            asked = {pool.submit(reply, prompt): prompt for prompt in prompts}
            yield from ((asked[each], r) for each in as_completed(asked) if (r := each.result()))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if failures:
            raise failures[0]

    def _reply(self, prompt: Prompt) -> Reply:
        """A prompt that is refused gets no answer only if a harmless one is then taken, as when it
        is too long or a filter has stopped it."""
        while True:
            settings, reply = self._settings, Reply(None, 0)
            with suppress(_RefusedError):
                completion = self._complete(prompt, settings.options(prompt))
                if self._proven and _is_cut_short(completion) and (limit := settings.limit):
                    roomy = settings.options(prompt) | {limit[0]: _THINKING_TOKENS}
                    completion = completion if limit[1] else self._complete(prompt, roomy)
                reply = self._read(prompt, completion)
                if self._proven or not _is_cut_short(completion):
                    return reply
            with self._probing:
                if self._settings == settings:
                    self._settings = self._probe(_ALL_SETTINGS[_ALL_SETTINGS.index(settings) :])
            if self._settings == settings:
                return reply

    def _probe(self, untried: list[_Settings]) -> _Settings:
        """The first settings with which the server answers a harmless prompt."""
        complaint = ""
        while untried:
            settings, *untried = untried
            options = settings.options(_TRIAL)
            try:
                completion = self._complete(_TRIAL, options)
            except _RefusedError as error:
                complaint = str(error)
                if self._proven:
                    raise JudgeUnreachableError(self._refusing(complaint)) from error
                if named := [name for name in options if name in complaint]:
                    first = min(named, key=complaint.index)
                    untried = [e for e in untried if e.options(_TRIAL).get(first) != options[first]]
            else:
                if not (_is_cut_short(completion) and settings.limit and not settings.limit[1]):
                    return settings
        raise ConfigError(self._refusing(complaint))

    def _refusing(self, complaint: str) -> str:
        return f"the judge openai:{self._name} refuses its requests: {complaint}"

    def _complete(self, prompt: Prompt, options: dict[str, Any]) -> _Completion:
        who = f"the judge openai:{self._name}"
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._name,
                messages=[
                    {"role": "system", "content": prompt.instruction},
                    {"role": "user", "content": prompt.text},
                ],
                **options,
            )
            completion = msgspec.json.decode(response.content, type=_Completion)
        except openai.APIStatusError as error:
            raise self._meaning(error) from error
        except openai.APIError as error:
            raise JudgeUnreachableError(f"{who} does not answer: {error}") from error
        except msgspec.DecodeError as error:
            raise JudgeUnreachableError(f"{who} sent no chat completion: {error}") from error
        if not completion.choices:
            raise JudgeUnreachableError(f"{who} sent a completion with nothing in it")
        return completion

    def _meaning(self, error: openai.APIStatusError) -> Exception:
        status, who = error.status_code, f"the judge openai:{self._name}"
        if status == 401:  # the message would repeat the key
            return ConfigError(f"{who} does not take this OPENAI_API_KEY")
        if status == 402 or error.type == "insufficient_quota":
            return ConfigError(f"{who} says that the account's credit is spent")
        if status in _REFUSALS:
            text = error.message.replace(self._client.api_key, "...")
            return _RefusedError(" ".join(text.split())[:300])
        if status in (404, 405):
            return ConfigError(f"{who} is not found; check its name and OPENAI_BASE_URL")
        return JudgeUnreachableError(f"{who} answers with HTTP status {status}")

    def _read(self, prompt: Prompt, completion: _Completion) -> Reply:
        choice = completion.choices[0]
        text = choice.message.text
        tokens = (completion.usage and completion.usage.total_tokens) or self.size(prompt)
        if not prompt.choices:
            return Reply(None, tokens, without_thought(text).strip())
        steps = [
            (
                step.token,
                {
                    each.token: min(each.logprob, 0)
                    for each in step.top_logprobs or ()
                    if each.logprob is not None
                },
            )
            for step in (choice.logprobs and choice.logprobs.content) or ()
        ]
        return Reply(chances(text, steps, prompt.choices), tokens)
