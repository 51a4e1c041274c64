"""What `tune` saves beside an adapter's weights."""

from hashlib import blake2b
from pathlib import Path

import msgspec

from kgguard.errors import ConfigError
from kgguard.judge.questions import Relation

FORMAT = 1
"""The version of the folder's layout."""

FILE = "tuning.json"


class Quality(msgspec.Struct, frozen=True):
    """On held-out questions of one kind."""

    questions: int
    right: float  # the share of them
    loss: float  # the mean surprise at the right answer, in nats, once calibrated
    confidence_auc: float | None  # of the answer's probability against its being right


class Tuning(msgspec.Struct, frozen=True):
    base: str = ""  # the model that the adapter fits
    temperature: float = 1.0  # it divides the logits
    before: dict[str, Quality] = {}  # by kind of question
    after: dict[str, Quality] = {}
    relations: tuple[Relation, ...] = ()  # those that it may offer as repairs
    taught: frozenset[str] = frozenset()  # each `Candidate.digest` that it was trained on
    format: int = FORMAT

    @property
    def version(self) -> str:
        """A digest, which another adapter does not share."""
        return blake2b(msgspec.json.encode(self, order="deterministic"), digest_size=4).hexdigest()

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self, order="deterministic"))


def read_tuning(folder: Path) -> Tuning:
    """The empty one, unless `tune` has saved an adapter there."""
    if not (folder / FILE).is_file():
        return Tuning()
    try:
        data = (folder / FILE).read_bytes()
        if msgspec.json.decode(data)["format"] > FORMAT:
            raise ConfigError(f"{folder} was written by a newer kgguard; upgrade to open it")
        return msgspec.json.decode(data, type=Tuning)
    except (OSError, msgspec.MsgspecError, KeyError, TypeError) as error:
        raise ConfigError(
            f"the adapter in {folder} is damaged; delete it, and tune again"
        ) from error
