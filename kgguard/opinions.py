"""What a judge said of a fact. Like a person's answer, it is recorded, and then only read."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from kgguard.names import local_name


class Opinion(Struct, frozen=True, array_like=True, gc=False):
    """It names no entity and no value. The ledger stores the fields in order."""

    case: str  # it counts only while this very case is open
    fact: str
    share: float  # in log-odds; 0 is no vote
    judge: str
    prompt: str  # the version of the wording
    answer: Literal["true", "false", "unclear", "not asked"]
    probability: float | None  # that the fact is true, by the judge's own account
    entropy: float | None
    steadiness: float | None
    weight: float
    known: int  # the cases with known answers that the weight rests on
    repair: str | None = None  # the predicate that it takes to hold in place of the fact's
    run: int = 0
    undone: bool = False

    @property
    def asker(self) -> str:
        """One judge is asked about a case once in each wording."""
        return f"{self.judge} {self.prompt}"

    @property
    def sentence(self) -> str:
        who = f"The judge {self.judge} (prompt {self.prompt})"
        if self.answer == "not asked":
            return f"{who} was not asked: it was tuned on this, or the text seems to address it."
        if self.probability is None:
            return f"{who} gave no clear answer."
        repair = self.repair and f" It suggests the predicate {local_name(self.repair)} instead."
        return (
            f"{who} took it for {self.answer}, at {self.probability:.2f}. It has a weight of "
            f"{self.weight:.2f} from {self.known} cases with known answers.{repair or ''}"
        )


def prevailing(opinions: Iterable[Opinion]) -> dict[tuple[str, str], Opinion]:
    """For each case and fact, the last that is a vote, or else the last."""
    standing = (each for each in opinions if not each.undone)
    return {(each.case, each.fact): each for each in sorted(standing, key=lambda o: bool(o.share))}
