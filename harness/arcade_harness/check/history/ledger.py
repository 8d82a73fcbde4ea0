"""For each event and source, how many effects came and when. It follows from the history alone.

An item belongs to the events whose marks it holds. A number, or an item with no mark, belongs to
the events that were in flight: those of the part of the history that is asked about.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

from arcade_harness.check.history.entries import Change, Entry, Killed, Read, Sent
from arcade_harness.check.history.marks import Mark, Marks
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.outcome import Miss, Outcome
from arcade_harness.inputs.sources import Source


class _Effect(NamedTuple):
    place: int
    """Its index in the history."""
    source: Source
    event: str | None
    number: int = 1


class Ledger:
    def __init__(self, history: Sequence[Entry], per_event: int = 1, label: str = "") -> None:
        """For the events with one label. The history may grow, and is worked through only once."""
        self._label = label
        self._history, self._per_event, self._done = history, per_event, 0
        self._marks, self._marks_of_others = Marks(), Marks()
        self._sources: dict[Source, None] = {}
        self._effects: list[_Effect] = []
        self._places: defaultdict[tuple[Source, str], list[int]] = defaultdict(list)
        self._first_sent: dict[str, int] = {}
        self._accepted: dict[str, int] = {}
        self._valid: set[str] = set()
        self._twin_of: dict[str, str] = {}
        """For a request with the data of an earlier one: that one."""
        self._shown: defaultdict[tuple[Source, str], set[tuple[Mark, Mark]]] = defaultdict(set)
        """For each event, the pairs of its own marks that have been in one item together."""
        self._shared_an_item: set[tuple[Source, str]] = set()
        self._usual_calls = Counter[Source]()
        self._unmarked: set[Source] = set()
        self._shows_marks = self._shows_data = False
        self._killed_unread: list[int] = []
        self._is_read, self._was_killed, self._is_in_memory = True, False, False

    @property
    def names_every_event(self) -> bool:
        """Whether each effect so far has had a mark, so that events need not wait for others."""
        self._work_through()
        return self._shows_marks and not any(map(self._share_of, self._unmarked))

    def shows_marks(self, of_data: bool = False) -> bool:
        """Whether any effect has held a mark, or one other than its webhook-id."""
        self._work_through()
        return self._shows_data if of_data else self._shows_marks

    def outcome(
        self, start: int, end: int | None = None, must_come: Collection[str] = ()
    ) -> Outcome:
        """Of the requests in a part of the history. Their marked effects count from any time.

        The events in `must_come` are due even if they were never accepted.
        """
        self._work_through()
        end = len(self._history) if end is None else end
        requests = [each for each in self._history[start:end] if isinstance(each, Sent)]
        sent = {each.message.id: each.message for each in requests if each.label == self._label}
        due = [id for id in sent if start <= self._accepted.get(id, -1) < end or id in must_come]
        refused = [id for id in sent if id in self._valid and id not in self._accepted]
        refused = [id for id in refused if id not in must_come]
        concerned = {
            self._marks.add(value, id).event: None
            for id, message in sent.items()
            for value in (id, *message.marks)
        }
        effects = self._effects[bisect_left(self._effects, start, key=lambda each: each.place) :]
        effects = [e for e in effects if e.event in concerned or (not e.event and e.place < end)]
        found: dict[str, list[Miss]] = {"lost": [], "doubled": [], "unexpected": []}
        for source in self._sources:
            own = [each for each in effects if each.source == source]
            for kind, miss in self._misses(source, own, list(sent), due, refused):
                found[kind].append(miss)
        bare = [self._lacking_data(source, map(sent.__getitem__, due)) for source in self._sources]
        return Outcome(
            [sent[id] for id in due],
            found["lost"],
            found["doubled"],
            found["unexpected"],
            [each for each in bare if each.events],
            any((each.source, id) in self._shared_an_item for each in bare for id in each.events),
            self._is_in_memory and any(start <= place < end for place in self._killed_unread),
            (start, end),
            max((each.place for each in effects if each.source.is_required), default=start),
        )

    def doubled_unasked(self, start: int, judged: Collection[str]) -> list[Miss]:
        """The events that have taken effect again since a place, though no copy was sent since.
        Those in `judged` are left out."""
        self._work_through()
        copied = {
            each.message.id
            for place, each in enumerate(self._history[start:], start)
            if isinstance(each, Sent) and self._first_sent.get(each.message.id, place) < place
        }
        events = self._accepted.keys() - copied - {*judged, *self._twin_of.values()}
        return [
            Miss(each.source, (each.event,), 1)
            for each in self._effects
            if each.place >= start and each.event in events
            if each.source.is_required or self._first_sent[each.event] < start
            if self._count(each.source, each.event) > (self._share_of(each.source) or 1)
        ]

    def _lacking_data(self, source: Source, due: Iterable[Message]) -> Miss:
        """The events whose effects hold less of their own data than those of the first event."""
        first = next(iter(self._accepted), "")
        usual = len(self._shown.get((source, first), ())) * source.is_required
        ids = [
            each.id
            for each in due
            if not each.is_odd and len(self._shown.get((source, each.id), ())) < usual
        ]
        return Miss(source, tuple(ids), len(ids))

    def _misses(
        self,
        source: Source,
        effects: list[_Effect],
        sent: list[str],
        due: list[str],
        refused: list[str],
    ) -> Iterable[tuple[str, Miss]]:
        share = self._share_of(source) or 1
        extra = {
            id: self._count(source, id) - (share if id in self._valid else 0)
            for id in dict.fromkeys(each.event for each in effects if each.event)
        }
        for kind, is_valid in (("doubled", True), ("unexpected", False)):
            if ids := [id for id in extra if extra[id] > 0 and (id in self._valid) == is_valid]:
                yield kind, Miss(source, tuple(ids), sum(extra[id] for id in ids))
        lacking = {id: max(share - self._count(source, id), 0) for id in (*due, *refused)}
        unmarked = sum(each.number for each in effects if not each.event)
        if (missing := sum(lacking[id] for id in due) - unmarked) > 0 and source.is_required:
            ids = [id for id in due if lacking[id]]
            yield "lost", Miss(source, tuple(ids), missing, is_named=not unmarked)
        # An event that has had only errors may have taken effect all the same.
        if (surplus := unmarked - sum(lacking.values())) > 0 and self._share_of(source):
            valid = [id for id in sent if id in self._valid]
            kind = "doubled" if valid else "unexpected"
            yield kind, Miss(source, tuple(valid or sent), surplus, is_named=False)

    def _share_of(self, source: Source) -> int:
        """Nobody has declared it for an unnamed tool, so there the first event sets it."""
        return self._per_event if source.is_required else self._usual_calls[source]

    def _count(self, source: Source, event: str) -> int:
        return len(self._places.get((source, event), ()))

    def _work_through(self) -> None:
        for place in range(self._done, len(self._history)):
            entry = self._history[place]
            if isinstance(entry, Sent | Read) and entry.label != self._label:
                if isinstance(entry, Sent):
                    for value in (entry.message.id, *entry.message.marks):
                        self._marks_of_others.add(value, "")
                continue
            if isinstance(entry, Sent):
                self._note_request(place, entry)
            elif isinstance(entry, Read):
                for change in entry.changes:
                    self._note_change(place, self._own_part(change, entry.follows_others))
                self._was_killed = False
            elif isinstance(entry, Killed):
                self._was_killed = True
                self._killed_unread += [place] * (not self._is_read)
            self._is_read = isinstance(entry, Read) or (self._is_read and isinstance(entry, Killed))
        self._done = len(self._history)

    def _note_request(self, place: int, sent: Sent) -> None:
        id = sent.message.id
        self._first_sent.setdefault(id, place)
        for value in (id, *sent.message.marks):
            if (owner := self._marks.add(value, id).event) != id:
                self._twin_of[id] = owner
        if sent.should_take_effect:
            self._valid.add(id)
            if sent.answer.succeeded:
                self._accepted.setdefault(id, place)

    def _own_part(self, change: Change, follows_others: bool) -> Change:
        """Several event types may have their effects in one source."""

        def is_own(item: str) -> bool:
            may_be = not follows_others and not self._marks_of_others.found_in(item)
            return may_be or bool(self._marks.found_in(item))

        came, went = (tuple(filter(is_own, items)) for items in (change.came, change.went))
        return Change(change.source, came, went, 0 if follows_others else change.rise)

    def _note_change(self, place: int, change: Change) -> None:
        source, unmarked, gone = change.source, change.rise, Counter[str]()
        self._sources[source] = None
        if not self._first_sent:
            return
        has_shrunk = change.rise < 0 or len(change.went) > len(change.came)
        if self._was_killed and has_shrunk and source.kind != "store":
            self._is_in_memory = True
        for item in change.went:
            gone.update(owners := self._owners_of(source, item))
            unmarked -= not owners
        before, new, changed = len(self._effects), [], []
        for owners in sorted((self._owners_of(source, item) for item in change.came), key=len):
            unmarked += not owners
            # A row that has only changed is no new effect.
            if kept := {id for id in owners if gone[id] > 0}:
                gone.subtract(kept)
                changed.append(owners - kept)
            elif owners:
                new.append(owners)
        self._credit(place, source, new, changed)
        if unmarked > 0:
            self._effects.append(_Effect(place, source, None, unmarked))
            self._unmarked.add(source)
        elif change.went:
            self._take_back(source, min(-unmarked, len(self._effects) - before))
        if len(self._accepted) <= 1 and len(self._first_sent) <= len(self._valid):
            self._usual_calls[source] += sum(each.number for each in self._effects[before:])

    def _take_back(self, source: Source, count: int) -> None:
        """Rows that have gained a mark were counted before, when they had none."""
        for index in reversed(range(len(self._effects))) if count else ():
            effect = self._effects[index]
            if effect.source == source and not effect.event:
                self._effects[index] = effect._replace(number=max(effect.number - count, 0))
                count = max(count - effect.number, 0)

    def _owners_of(self, source: Source, item: str) -> set[str]:
        marks = self._marks.found_in(item)
        if source.is_required:
            self._shows_marks |= bool(marks)
            self._shows_data |= any(mark.value != mark.event for mark in marks)
        owners = {mark.event for mark in marks}
        owners -= {self._twin_of.get(id) for id in owners}
        for id in owners:
            own = [mark for mark in marks if mark.event == id]
            self._shown[source, id].update(product(own, own))
            if len(owners) > 1:
                self._shared_an_item.add((source, id))
        return owners

    def _credit(
        self, place: int, source: Source, new: list[set[str]], changed: list[set[str]]
    ) -> None:
        """An item that names several events is an effect of those that lack one, as a digest is.
        It only refers to the others. So the items that leave no choice are taken first."""
        share = self._share_of(source) or 1

        def lacking(owners: set[str]) -> list[str]:
            return [id for id in owners if self._count(source, id) < share]

        def add(ids: list[str]) -> None:
            for id in ids:
                self._places[source, id].append(place)
                self._effects.append(_Effect(place, source, id))

        while new:
            is_plain = len(new[0]) == 1
            owners = new[0] if is_plain else min(new, key=lambda each: len(lacking(each)))
            new.remove(owners)
            add(lacking(owners) or [max(owners, key=self._first_sent.__getitem__)])
        for owners in changed:
            add(lacking(owners))
