"""The cascade node: the concepts of several senses and words in, their meaning out."""

from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from std_msgs.msg import Int32, Int32MultiArray, String

from hmmann_ros.errors import HmmannError
from hmmann_ros.nodes import parameters
from hmmann_ros.nodes.base import BaseNode
from hmmann_ros.nodes.inbox import Inbox
from hmmann_ros.online.store import Store, default_path
from hmmann_ros.settings import DECLARATIONS, NODE_NAME, Settings
from hmmann_ros.signals.timing import Cadence
from hmmann_ros.structure.cascade import Cascade

_DECLARATIONS = {
    "senses": DECLARATIONS["predict"]._replace(
        help="Int32 topics of concepts or routines. The first one paces the steps.",
        expects='a list of quoted topics, such as ["motion/concept", "vision/concept"]',
    ),
    "model": DECLARATIONS["model"],
    "learn": DECLARATIONS["learn"],
}
_DEFAULT_SENSES = (f"{NODE_NAME}/concept",)
_SILENCE = 1.0  # Seconds after which a sense is absent, and the next one paces.
_BREAK = 3.0  # Seconds without any sense that end an experience.
_SAVE_PERIOD = 60.0


class Sense:
    def __init__(self) -> None:
        self.cadence = Cadence()
        self._concept: int | None = None

    def hear(self, concept: int, time: float) -> None:
        self._concept = concept
        self.cadence.add(time)

    def concept(self, time: float) -> int | None:
        """Held until several periods are missed, or for good if it is sent only on change."""
        period = self.cadence.period
        return None if period and self.is_silent(time, max(_SILENCE, 3 * period)) else self._concept

    def is_silent(self, time: float, seconds: float = _SILENCE) -> bool:
        return self.cadence.latest is None or time - self.cadence.latest > seconds


class CascadeNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("cascade")
        given = parameters.overrides(self, _DECLARATIONS)
        senses = given.pop("senses", None)
        settings = Settings(**given)
        key = senses or _DEFAULT_SENSES, self.get_parameter("use_sim_time").value
        path = settings.model or default_path(self.get_fully_qualified_name(), *key)
        self._store = Store(Path(path))
        if settings.learn:
            self._store.claim()
        self._cascade = self._load(senses)
        self._cascade.learn = settings.learn
        in_use = {"senses": self._cascade.senses, "model": str(path), "learn": settings.learn}
        parameters.declare(self, _DECLARATIONS, in_use, self._change)
        Cascade(["any"]).step([1])  # Compile now, and not in a callback.

        self._senses = [Sense() for _ in self._cascade.senses]
        self._words: deque[str] = deque(maxlen=16)
        self._label: str | None = None
        self._began: float | None = None
        self._time = self._saved = 0.0
        self._unsaved = False
        self._concept_topic = self.publisher(Int32, "~/concept")
        self._label_topic = self.publisher(String, "~/label", latched=True)
        self._recall_topic = self.publisher(Int32MultiArray, "~/recall")
        self._subscribe()
        self.trigger("~/save", self._save)

    def close(self) -> None:
        self._save_changes()
        self._store.release()

    def _on_concept(self, index: int, message: Any, time: float) -> None:
        self._on_time(time)
        if self._began is None:
            self._began = self._saved = time
        self._senses[index].hear(message.data, time)
        earlier_are_absent = all(sense.is_silent(time) for sense in self._senses[:index])
        if index == 0 or (earlier_are_absent and time - self._began > _SILENCE):
            self._step([sense.concept(time) for sense in self._senses])

    def _on_time(self, time: float) -> None:
        went_back, self._time = time < self._time - _SILENCE, time
        if self._began is None:
            return
        if went_back or all(sense.is_silent(time, _BREAK) for sense in self._senses):
            self._senses, self._began = [Sense() for _ in self._senses], None
            self._cascade.reset()
            self._step([None] * len(self._senses))
        if self._began is None or time - self._saved > _SAVE_PERIOD:
            self._saved = time
            self._save_changes()

    def _on_word(self, message: Any, _: float) -> None:
        if self._began is not None:
            self._words.append(message.data)

    def _on_ask(self, message: Any, _: float) -> None:
        self._recall_topic.publish(Int32MultiArray(data=self._cascade.recall(message.data)))

    def _step(self, concepts: list[int | None]) -> None:
        concept, label = self._cascade.step(concepts, *self._words)
        self._words.clear()
        self._unsaved |= self._cascade.learn
        if label != self._label:
            self._label = label
            self._label_topic.publish(String(data=label))
        self._concept_topic.publish(Int32(data=concept))

    def _subscribe(self) -> None:
        inbox = Inbox(self, _SILENCE / 4, self._on_time)
        inbox.subscribe_reliably(String, "word", self._on_word)
        inbox.subscribe_reliably(String, "~/ask", self._on_ask)
        for index, topic in enumerate(self._cascade.senses):
            try:
                inbox.subscribe(Int32, topic, partial(self._on_concept, index))
            except InvalidTopicNameException:
                raise HmmannError(
                    f"'{topic}' in 'senses' is not a topic name. Correct it."
                ) from None

    def _load(self, senses: tuple[str, ...] | None) -> Cascade:
        path, loaded = self._store.path, self._store.read(Cascade.load)
        if loaded and senses and senses != loaded.senses:
            raise HmmannError(
                f"{path} was learned from {', '.join(loaded.senses)}, not {', '.join(senses)}. "
                "Leave 'senses' unset and remap those topics, or set 'model' to another file."
            )
        cascade = loaded or Cascade(senses or _DEFAULT_SENSES)
        whence = "Loaded" if loaded else "Starting"
        self.log("info", f"{whence} {path}. The senses are {', '.join(cascade.senses)}.")
        return cascade

    def _change(self, changes: dict[str, Any]) -> None:
        learn = Settings(learn=self._cascade.learn).updated(changes).learn
        if not learn:
            self._save_changes()
            self._store.release()
        elif not self._cascade.learn:
            self._store.reclaim()
        self._cascade.learn = learn

    def _save(self) -> str:
        if not self._cascade.learn:
            raise HmmannError("'learn' is false, so the model is never written. Set it to true.")
        self._store.write(self._cascade.save)
        self._unsaved = False
        return str(self._store.path)

    def _save_changes(self) -> None:
        try:
            if self._unsaved and self._cascade.learn:
                self._save()
        except HmmannError as error:
            self.log("error", str(error))
