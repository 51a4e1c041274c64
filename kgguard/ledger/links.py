"""Which slots must be decided together, and which others their background comes from."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from kgguard.components import connected
from kgguard.config import Config
from kgguard.names import SUBCLASS_OF, TYPE, expand
from kgguard.rulebook import match_rules
from kgguard.rules import Link
from kgguard.values.value import Value

ANY = ""
"""As a tag's predicate, it finds every slot with a value that `sameAs` may rename."""


def tag(key: str, predicate: str) -> str:
    """Finds the slots of a predicate by a value. A long key is cut: too many slots do no harm."""
    return f"{key[:500]}\x1f{predicate[:500]}"


def is_of(found: str, predicate: str) -> bool:
    """Whether a tag is that of one of the predicate's values."""
    return found.endswith(tag("", predicate))


class Links:
    """What the rules say about a store's predicates."""

    def __init__(self, config: Config, known: Collection[str]) -> None:
        # A rule's predicate may be in the graph and not yet in the ledger.
        named = {name for rule in config.rules for name in rule.predicates}
        named |= {reading.within for reading in config.readings.values() if reading.within}
        targets = [rule.targets for rule in config.rules if rule.targets]
        named |= {name for each in targets for name in each.subjects_of | each.objects_of}
        named |= {TYPE, SUBCLASS_OF} if any(each.classes for each in targets) else set()
        matched = {name for predicate in known for name in config.names_for(predicate)}
        self.predicates = sorted({*known, *({expand(n, config.prefixes) for n in named} - matched)})
        self.rulebook = rulebook = match_rules(config, self.predicates)
        self.siblings: defaultdict[str, set[str]] = defaultdict(set)
        """The predicates that rules link, directly or not, for one subject."""
        pairs = [rule.predicates for rule in rulebook.rules if isinstance(rule, Link)]
        for group in connected(pairs, lambda pair: pair):
            names = {name for pair in group for name in pair}
            self.siblings.update({name: names - {name} for name in names})
        self.inverse = rulebook.inverse
        self.within = rulebook.predicates(
            *(r.within for r in rulebook.readings.values() if r.within)
        )
        classes = any(each.classes for each in targets)
        self.subclass = rulebook.predicates(*[SUBCLASS_OF] * classes)
        self.typing = rulebook.predicates(
            *[TYPE] * classes, *(n for t in targets for n in t.subjects_of)
        )
        self.targeting = rulebook.predicates(
            *(name for each in targets for name in each.objects_of)
        )
        self.backwards = {*rulebook.same_as, *self.targeting}
        """Background that is looked up by its object."""
        self.background = {*self.backwards, *self.within, *self.subclass, *self.typing}
        self.literal = {
            name
            for name, reading in rulebook.readings.items()
            if reading.type in ("date", "time", "number", "text")
            and any(getattr(rule, "most", 0) == 1 for rule in rulebook.rules_of.get(name, ()))
        }

    def tags(self, predicate: str, values: list[Value]) -> Iterator[str]:
        """By these a slot is found: by its rivals, or when the background of a value changes."""
        if predicate in self.backwards:
            yield from (tag(value.written.strip(), predicate) for value in values)
        if self.rulebook.same_as:
            named = (value for value in values if value.kind in ("entity", "text"))
            yield from (tag(value.written.strip(), ANY) for value in named)
        several = len(values) > 1 and len({value.key for value in values}) > 1
        if predicate in self.inverse or (several and predicate in self.rulebook.readings):
            for value in values:
                if predicate in self.inverse or value.kind in ("entity", "text"):
                    yield tag(value.key, predicate)
                    yield from (tag(key, predicate) for key in value.inside if several)
