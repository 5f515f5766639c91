"""Lists of detections, markers or poses: each object keeps its slot, by its id or by nearness."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from hmmann_ros.signals.messages import id_fields, position_fields
from hmmann_ros.signals.paths import Slot

_MOST_SLOTS = 32
_SIGHTINGS = 4
"""Before an object is believed. False detections do not come back to the same place."""
_MEMORY = 10
"""Messages without an object, after which it is gone."""
_REACH = 0.1
"""The share of the scene that an object may stray from its course between two messages."""
_DELETE = 2
"""A marker's `action`, from which on it is no object."""


@dataclass(eq=False)
class _Track:
    id: str
    place: Sequence[float]
    first: int
    """The number of the message that first had it."""
    last: int
    sightings: int = 0
    velocity: Sequence[float] = (0.0, 0.0, 0.0)
    entry: Any = None

    @property
    def patience(self) -> int:
        return _MEMORY if self.sightings >= _SIGHTINGS or self.id else _SIGHTINGS - 1

    def miss(self, place: Sequence[float], message: int) -> float:
        """How far `place` is from where its course leads."""
        ahead = min(message - self.last, _SIGHTINGS)
        course = [p + ahead * v for p, v in zip(self.place, self.velocity, strict=False)]
        return math.dist(place, course)

    def see(self, place: Sequence[float], entry: Any, message: int) -> None:
        if elapsed := message - self.last:
            moves = zip(place, self.place, self.velocity, strict=False)
            self.velocity = [(v + (new - old) / elapsed) / 2 for new, old, v in moves]
        self.place, self.entry, self.last = place, entry, message
        self.sightings += 1


class Slots:
    """`slots` grows with the number of objects in view at once, unless it is given."""

    def __init__(self, example: Any, slots: Sequence[Slot] = ()) -> None:
        self.slots = list(slots)
        self.overflowed = False
        """Whether an object has found no slot."""
        self._most = len(slots) or _MOST_SLOTS
        self._id = [attrgetter(field) for field in id_fields(example)]
        self._place = [attrgetter(field) for field in position_fields(example)]
        self._holders: list[_Track | None] = [None] * len(slots)
        self._tracks: list[_Track] = []
        self._message = 0
        self._scene = 0.0
        self._has_ids = self._ids_last = False

    def entry(self, number: int) -> Any:
        """The slot's object in the latest message."""
        track = self._holders[number]
        if track is None or track.last != self._message:
            raise IndexError
        return track.entry

    def see(self, entries: Sequence[Any]) -> None:
        self._message += bool(entries or self._message)
        # A detector that gives no ids leaves them all blank or 0.
        self._has_ids = self._has_ids or any(get(each) for each in entries for get in self._id)
        seen = [
            (self._id_of(entry), place, entry)
            for entry in entries
            if math.isfinite(sum(place := [get(entry) for get in self._place]))
            and getattr(entry, "action", 0) not in (_DELETE, _DELETE + 1)
        ]
        seen.sort(key=lambda each: each[:2])  # So that their order in the message never matters.
        self._scene = max([self._scene, *(math.hypot(*place) for _, place, _ in seen)])
        self._tracks = [t for t in self._tracks if self._message - t.last <= t.patience]
        self._follow(seen)
        # The first slots wait for all that is in view, to be dealt in the same order in any run.
        if self._message >= 2 * _SIGHTINGS - 1:
            waiting = [t for t in self._tracks if t not in self._holders]
            self._seat([t for t in waiting if t.last == self._message and self._is_believed(t)])

    def _id_of(self, entry: Any) -> str:
        values = (str(get(entry)) for get in self._id if self._has_ids)
        return re.sub(r"[^\w/.-]", "_", "/".join(values))

    def _follow(self, seen: list[tuple[str, list[float], Any]]) -> None:
        # What has been alone in view from the start cannot be mistaken for anything.
        alone = len(seen) == 1 and [t.sightings for t in self._tracks] == [self._message - 1]
        pairs = []
        for track in self._tracks:
            speed = math.hypot(*track.velocity) * (track.sightings >= _SIGHTINGS)
            reach = self._reach + 2 * speed
            if track.id or (alone and not self.slots):
                reach = math.inf
            for number, (id_, place, _) in enumerate(seen):
                if id_ == track.id and (miss := track.miss(place, self._message)) <= reach:
                    pairs.append((track not in self._holders, miss, number, track))
        left = dict(enumerate(seen))
        for *_, number, track in sorted(pairs, key=lambda pair: pair[:3]):
            if number in left and track.last != self._message:
                track.see(*left.pop(number)[1:], self._message)
        for id_, place, entry in left.values():
            self._tracks.append(_Track(id_, place, self._message, self._message, 1, entry=entry))

    def _is_believed(self, track: _Track) -> bool:
        return track.sightings >= _SIGHTINGS or self._own_slot(track) is not None

    def _own_slot(self, track: _Track) -> int | None:
        """The slot that was made for this id, or that the id was last in."""
        for number, (slot, holder) in enumerate(zip(self.slots, self._holders, strict=True)):
            is_twin = holder and holder.id == track.id and holder.last == self._message
            if track.id and track.id in (slot.id, holder and holder.id) and not is_twin:
                return number
        return None

    def _seat(self, tracks: list[_Track]) -> None:
        for track in tracks:
            if (number := self._own_slot(track)) is not None:
                self._ids_last |= self._holders[number] is not None
                self._holders[number] = track
        # Ids that come back, unlike a tracker's, keep their slots while there is room.
        can_grow = len(self.slots) < self._most
        offers = [
            (self._distance(track, number), number, track)
            for track in tracks
            for number in range(len(self.slots))
            if self._is_free(number, track) and not (track.id and self._ids_last and can_grow)
        ]
        for _, number, track in sorted(offers, key=lambda offer: offer[:2]):
            if track not in self._holders and self._holders[number] not in tracks:
                self._holders[number] = track
        for track in sorted(tracks, key=attrgetter("id", "place")):
            if track in self._holders:
                continue
            if len(self.slots) < self._most:
                near = () if track.id else tuple(float(f"{x:.3g}") for x in track.place)
                self.slots.append(Slot(len(self.slots), track.id, near))
                self._holders.append(track)
            else:
                self.overflowed = True

    def _is_free(self, number: int, track: _Track) -> bool:
        """Whether the slot's object is gone, or `track` came as it vanished and may well be it."""
        holder = self._holders[number]
        if holder is None or self._message - holder.last > _MEMORY:
            return True
        return holder.last < track.first and self._distance(track, number) <= 2 * self._reach

    @property
    def _reach(self) -> float:
        return _REACH * self._scene

    def _distance(self, track: _Track, number: int) -> float:
        """To where the slot's first object appeared, or its last one was just lost."""
        holder, near = self._holders[number], self.slots[number].near
        distance = math.dist(track.place, near) if len(near) == len(track.place) else math.inf
        if holder is None:
            return distance
        strayed = self._reach * (self._message - holder.last) / _MEMORY
        return min(distance, math.dist(track.place, holder.place) + strayed)
