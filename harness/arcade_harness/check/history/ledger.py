"""For each event and source, how many effects came and when. It follows from the history alone.

An item belongs to the events whose marks it holds. A number, or an item with no mark, belongs to
the events that were in flight: those of the part of the history that is asked about.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from arcade_harness.check.history.entries import Change, Entry, Killed, Read, Sent
from arcade_harness.check.history.marks import Marks
from arcade_harness.check.history.outcome import Miss, Outcome
from arcade_harness.inputs.sources import Source


class _Effect(NamedTuple):
    place: int
    """Its index in the history."""
    source: Source
    event: str | None
    number: int = 1
    crossed_with: tuple[str, ...] = ()


class Ledger:
    def __init__(self, history: Sequence[Entry], per_event: int = 1) -> None:
        """The history may grow. Each entry is worked through only once."""
        self._history, self._per_event, self._done = history, per_event, 0
        self._marks = Marks()
        self._sources: dict[Source, None] = {}
        self._effects: list[_Effect] = []
        self._places: defaultdict[tuple[Source, str], list[int]] = defaultdict(list)
        self._first_sent: dict[str, int] = {}
        self._accepted: dict[str, int] = {}
        self._valid: set[str] = set()
        self._twin_of: dict[str, str] = {}
        """For a request with the data of an earlier one: that one."""
        self._digests: dict[tuple[Source, str], tuple[str, ...]] = {}
        self._usual_calls = Counter[Source]()
        self._linked: set[Source] = set()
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
        sent = {each.message.id: each.message for each in requests}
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
        return Outcome(
            [sent[id] for id in due],
            found["lost"],
            found["doubled"],
            found["unexpected"],
            [
                Miss(each.source, each.crossed_with, 1)
                for each in effects
                if each.crossed_with and each.source not in self._linked
            ][:1],
            self._is_in_memory and any(start <= place < end for place in self._killed_unread),
            (start, end),
            max((each.place for each in effects if each.source.is_required), default=start),
        )

    def doubled_later(self, start: int, judged: set[str]) -> list[Miss]:
        """The events that have taken effect again since a place, though they were not sent again.
        Those in `judged` are left out."""
        self._work_through()
        sent = {each.message.id for each in self._history[start:] if isinstance(each, Sent)}
        earlier = self._accepted.keys() - sent - judged - set(self._twin_of.values())
        return [
            Miss(each.source, (each.event,), 1)
            for each in self._effects
            if each.place >= start and each.event in earlier
            if self._count(each.source, each.event) > (self._share_of(each.source) or 1)
        ]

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
            if isinstance(entry, Sent):
                self._note_request(place, entry)
            elif isinstance(entry, Read):
                for change in entry.changes:
                    self._note_change(place, change)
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
        before = len(self._effects)
        for owners in sorted((self._owners_of(source, item) for item in change.came), key=len):
            unmarked += not owners
            # A row that has only changed is no new effect.
            kept = {id for id in owners if gone[id] > 0}
            gone.subtract(kept)
            self._credit(place, source, owners - kept, is_new_item=not kept)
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
        return owners - {self._twin_of.get(id) for id in owners}

    def _credit(self, place: int, source: Source, owners: set[str], is_new_item: bool) -> None:
        """An item that names several events is an effect of those that lacked one, as a digest is.
        If it names one that had its effect before the other was sent, it only refers back."""
        share = self._share_of(source) or 1
        by_age = sorted(owners, key=self._first_sent.__getitem__)
        served = [id for id in by_age if self._count(source, id) >= share]
        crossed = tuple(by_age) if served and len(owners) > 1 else ()
        if crossed and self._places[source, served[0]][-1] < self._first_sent[by_age[-1]]:
            self._linked.add(source)
        for id in [id for id in by_age if id not in served] or by_age[-1:] * is_new_item:
            if id in served:
                crossed = crossed or self._digests.get((source, id), ())
            elif len(owners) > 1 and not served:
                self._digests[source, id] = tuple(by_age)
            self._places[source, id].append(place)
            self._effects.append(_Effect(place, source, id, 1, crossed))
