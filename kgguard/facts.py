"""Facts: the most specific value and period that agreeing claims support."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b

from kgguard.observations import Mention
from kgguard.periods import Period
from kgguard.values.value import Value

MOST_COMPARED = 1000
"""Values in a slot, or periods of a value. Past it, only identical ones are grouped."""

Wording = tuple[str, str, str, str, str, str]
"""What a mention says, exactly: subject, predicate, language, value key, start and end."""


@dataclass(slots=True, eq=False)
class Fact:
    """Facts are compared by identity; `index` is their place in canonical order."""

    wording: Wording  # of the mentions that founded it
    value: Value  # as it is best attested, so its key may be that of a `vaguer` mention
    period: Period
    meanings: frozenset[str]  # keys of the slot's most specific values that agree with it
    mentions: list[Mention]
    vaguer: list[Mention] = field(default_factory=list)  # the mentions that only agree with it
    flaw: str | None = None  # the `WellFormed` demand that it fails
    crowded: bool = False  # its slot is past `MOST_COMPARED`
    index: int = 0

    @property
    def id(self) -> str:
        """The same for the same fact in any store."""
        return blake2b("\0".join(self.wording).encode(), digest_size=8).hexdigest()

    @property
    def subject(self) -> str:
        return self.wording[0]

    @property
    def predicate(self) -> str:
        return self.wording[1]

    @property
    def language(self) -> str:
        return self.wording[2]

    @property
    def stated(self) -> tuple[str | None, str | None]:
        """Its start and end, with those that order nothing as they were written."""
        start, end, _, _ = self.period
        written_start, written_end = (each or None for each in self.wording[4:])
        return start.text if start else written_start, end.text if end else written_end

    def rests_on_its_country(self, slot: Iterable["Fact"]) -> bool:
        """Whether it leads a rival only by claims of a larger place, which may hold both."""
        if len(self.value.levels) < 2 or not self.vaguer:
            return False
        own = len({claim.source for claim, _ in self.naming_it})
        bare = (rival for rival in slot if len(rival.value.levels) == 1)
        return own < len(self.votes()) and any(len(rival.votes()) >= own for rival in bare)

    @property
    def naming_it(self) -> list[Mention]:
        """Of a place's mentions, those of the place itself and not of one around it."""
        return [each for each in self.mentions if each[1].levels[:1] == self.value.levels[:1]]

    def votes(self) -> dict[str, float | None]:
        """Each source, once, with the highest confidence that it stated. "" is anonymous."""
        votes: dict[str, float | None] = {}
        for claim, _ in self.mentions:
            source, stated = claim.source or "", claim.confidence
            earlier = votes.get(source)
            votes[source] = stated if earlier is None else max(earlier, stated or 0)
        return votes
