"""Which signals to read: those that are set, else the model's, else the defaults."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.settings import DEFAULT_GIVEN, DEFAULT_PREDICT, DEFAULT_RATE, Settings
from hmmann_ros.signals.nearest import listing
from hmmann_ros.signals.paths import ANY_SLOT, Signal, Slot, parse_signal
from hmmann_ros.signals.summary import vibrations

_NEW = Schema((), continuous=True, stamped=True, summarised=True)


def choose_signals(
    settings: Settings, model: Schema | None = None, model_name: str = "The model"
) -> Schema:
    """The schema to sample topics with. With a model it has the model's columns, in their order.

    A model that is for other signals or another rate is refused.
    """
    predict = _parsed(settings.predict or DEFAULT_PREDICT)
    usual_given = () if settings.predict else DEFAULT_GIVEN
    given = _parsed(usual_given if settings.given is None else settings.given)
    rate = choose_rate(settings, model, model_name) or DEFAULT_RATE
    if model is None:
        return with_signals(replace(_NEW, rate=rate), predict, given)
    found_predict: list[Signal] | None
    found_given: list[Signal] | None
    if model.paths:
        found_predict, found_given = signals_of(model)
        if settings.predict:
            found_predict = _covered(found_predict, predict)
        if settings.given is not None:
            found_given = _covered(found_given, given)
    else:
        model = replace(model, stamped=True)  # Its rows knew nothing of arrival.
        found_predict = _by_name(model.predict, predict)
        found_given = _by_name(model.given, given) if model.given or settings.given else []
    if found_predict is None:
        raise _other_signals(model_name, model, "predict", predict)
    if found_given is None:
        raise _other_signals(model_name, model, "given", given)
    return with_signals(replace(model, rate=rate, every_row=False), found_predict, found_given)


def choose_rate(settings: Settings, model: Schema | None, model_name: str) -> float | None:
    if model is None or model.rate is None:
        return settings.rate
    if settings.rate not in (None, model.rate):
        raise HmmannError(
            f"{model_name} was learned at rate {model.rate:g}, not {settings.rate:g}. "
            "Leave 'rate' unset, or use another model file."
        )
    return model.rate


def with_signals(schema: Schema, predict: Sequence[Signal], given: Sequence[Signal]) -> Schema:
    """Steps made in the same way, of these signals and the vibrations of those that have one."""
    vibrating = tuple(signal.name for signal in predict if signal.name in schema.vibrating)
    derived = vibrations(predict, vibrating)
    schema = replace(
        schema,
        predict=(*(signal.name for signal in predict), *derived),
        given=tuple(signal.name for signal in given),
        paths=(*(s.path for s in predict), *[""] * len(derived), *(s.path for s in given)),
        vibrating=vibrating,
    )
    refuse_repeats(schema.names)
    return schema


def signals_of(schema: Schema) -> tuple[list[Signal], list[Signal]]:
    """The predicted and the given signals that are read from topics."""
    named_paths = zip(schema.names, schema.paths, strict=True)
    signals = [replace(parse_signal(path), name=name) for name, path in named_paths if path]
    return signals[: schema.measured], signals[schema.measured :]


def spelled(schema: Schema) -> tuple[list[str], list[str]]:
    """The `predict` and `given` settings that give this schema."""
    predict, given = signals_of(schema) if schema.paths else (schema.predict, schema.given)
    return list(map(str, predict)), list(map(str, given))


def settings_for(schema: Schema, settings: Settings) -> Settings:
    predict, given = spelled(schema)
    return replace(settings, predict=tuple(predict), given=tuple(given) or None, rate=schema.rate)


def refuse_repeats(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise HmmannError(f"The signal '{name}' is listed twice. Remove or rename one.")


def are_placeholders(names: Sequence[str]) -> bool:
    """Whether these are the names of a model fitted on bare arrays, which go by position."""
    return all(re.fullmatch(r"[yu]\d+", name) for name in names)


def _parsed(texts: Sequence[str]) -> list[Signal]:
    return [parse_signal(text) for text in texts]


def _covered(columns: list[Signal], signals: list[Signal]) -> list[Signal] | None:
    """The model's columns on the topics of `signals`, if those expand to just these columns."""
    owners = [next((s for s in signals if _covers(s, column)), None) for column in columns]
    if set(owners) != set(signals):
        return None
    return [
        replace(c, topic=owner.topic) for c, owner in zip(columns, owners, strict=True) if owner
    ]


def _covers(signal: Signal, column: Signal) -> bool:
    # The same name and field on another topic is the same signal on another robot.
    paths = zip(column.parts, signal.parts, strict=False)
    is_under = all(c == s or (s == ANY_SLOT and isinstance(c, Slot)) for c, s in paths)
    is_named = re.match(re.escape(signal.name) + r"($|[.\[])", column.name)
    return (is_under and len(column.parts) >= len(signal.parts)) and bool(
        column.topic.lstrip("/") == signal.topic.lstrip("/") or is_named
    )


def _by_name(names: Sequence[str], signals: list[Signal]) -> list[Signal] | None:
    by_name = {signal.name: signal for signal in signals}
    if set(names) == set(by_name):
        return [by_name[name] for name in names]
    if are_placeholders(names) and len(names) == len(signals):
        return signals
    return None


def _other_signals(name: str, model: Schema, setting: str, signals: list[Signal]) -> HmmannError:
    columns = spelled(model)[setting == "given"]
    fix = f"Leave '{setting}' unset" if model.paths else "Name each as NAME=topic.field.path"
    return HmmannError(
        f"{name} is for other signals: its '{setting}' is [{listing(columns)}], "
        f"not [{listing(map(str, signals))}]. {fix}, or use another model file."
    )
