"""A judge: a language model, the wording that it is asked in, and its budget."""

from collections.abc import Iterable, Sequence
from typing import Literal

from kgguard.chunks import chunks
from kgguard.errors import ConfigError, JudgeUnreachableError
from kgguard.judge.backends.protocol import Prompt, Reply, open_backend
from kgguard.judge.cache import Cache
from kgguard.judge.prompts import TUNED, Style, describing, wordings
from kgguard.judge.questions import Question
from kgguard.judge.uncertainty import Ruling

MAX_CALLS, MAX_TOKENS = 10_000, 5_000_000

_AT_ONCE = 128  # questions; estimates of their size are then replaced by what they took

Miss = Literal["unclear", "not asked", "over budget", "unreachable"]
Response = Ruling | Miss


class Judge:
    """`name` is `hf:MODEL` or `openai:MODEL`, and `style` names variants of the questions.

    It makes at most `max_calls` calls, of `max_tokens` tokens in all, until `renew` is called.
    Replies from the cache are free.
    """

    def __init__(
        self,
        name: str,
        *,
        style: str = "",
        max_calls: int = MAX_CALLS,
        max_tokens: int = MAX_TOKENS,
    ) -> None:
        if min(max_calls, max_tokens) < 0:
            raise ConfigError("a judge's cap on calls or tokens must be 0 or more")
        self.name, self.style = name, Style.parse(style)
        self.max_calls, self.max_tokens = max_calls, max_tokens
        self.backend = open_backend(name)
        if self.backend.tuning.base:
            if self.style not in (Style(), TUNED):
                raise ConfigError("a tuned judge is asked as it was taught; leave out the style")
            self.style = TUNED
        tuning = self.backend.tuning
        # Its opinions record this, so that a new adapter in the same folder is asked anew.
        self.version = self.style.version + (f"+{tuning.version}" if tuning.base else "")
        self.calls = self.tokens = 0
        self.spent = False  # a question has been over its budget
        self.failure: JudgeUnreachableError | None = None  # while it is set, nothing is sent
        self._cache = Cache(self.backend.identity)

    @property
    def asker(self) -> str:
        """`Opinion.asker` of its opinions."""
        return f"{self.name} {self.version}"

    def renew(self) -> None:
        """Start a new budget."""
        self.calls, self.tokens, self.spent = 0, 0, False

    @property
    def delay(self) -> Literal["over budget", "unreachable"]:
        """Why a question that has to wait does."""
        return "unreachable" if self.failure else "over budget"

    def rule(self, questions: Sequence[Question]) -> list[Response]:
        """The first questions are the first to be paid for."""
        return [each for some in chunks(questions, _AT_ONCE) for each in self._rule(some)]

    def unsent(self, questions: Iterable[Question]) -> list[Prompt]:
        """What `rule` would send. Written descriptions would stand in for the facts in these."""
        prompts: dict[Prompt, None] = {}
        for question in questions:
            if own := wordings(question, self.style):
                first = describing(question) if self.style.described else None
                prompts |= dict.fromkeys(filter(None, [first, *(each.prompt for each in own)]))
        cached = self._cache.get(prompts)
        return [prompt for prompt in prompts if prompt not in cached]

    def _rule(self, questions: list[Question]) -> list[Response]:
        asked = [wordings(question, self.style) for question in questions]
        firsts = [
            describing(question) if own and self.style.described else None
            for question, own in zip(questions, asked, strict=True)
        ]
        written = self._replies([[first] for first in firsts if first])
        for place, first in enumerate(firsts):
            if first and first in written:
                asked[place] = wordings(questions[place], self.style, written[first].text)
        ready = (own for own, f in zip(asked, firsts, strict=True) if not f or f in written)
        replies = self._replies([[each.prompt for each in own] for own in ready])
        responses: list[Response] = []
        for own in asked:
            if not own:
                responses.append("not asked")
            elif any(each.prompt not in replies for each in own):
                responses.append(self.delay)
                self.spent |= not self.failure
            else:
                responses.append(Ruling.of_replies(own, replies) or "unclear")
        return responses

    def _replies(self, groups: list[list[Prompt]]) -> dict[Prompt, Reply]:
        """A group is sent whole or not at all."""
        replies = self._cache.get(prompt for group in groups for prompt in group) if groups else {}
        while not self.failure and (sending := self._affordable(groups, replies)):
            try:
                for prompt, reply in self._cache.keeping(self.backend.ask(sending)):
                    self.calls, self.tokens = self.calls + 1, self.tokens + reply.tokens
                    replies[prompt] = reply
            except JudgeUnreachableError as error:
                self.failure = error
        return replies

    def _affordable(self, groups: list[list[Prompt]], known: dict[Prompt, Reply]) -> list[Prompt]:
        sending: dict[Prompt, None] = {}
        tokens = self.tokens
        for group in groups:
            new = {each: None for each in group if each not in known and each not in sending}
            tokens += sum(map(self.backend.size, new))
            if self.calls + len(sending) + len(new) > self.max_calls or tokens > self.max_tokens:
                break
            sending |= new
        return list(sending)


def as_judge(judge: "Judge | str") -> Judge:
    """Ready for a run: one that could not be reached is tried again."""
    if isinstance(judge, str):
        return Judge(judge)
    judge.failure = None
    return judge
