"""Which of a CSV file's columns to predict, and which are given."""

import re
from collections.abc import Sequence
from pathlib import Path

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.request import Request
from hmmann_ros.recordings.tables.roles import is_signal
from hmmann_ros.recordings.tables.table import Column
from hmmann_ros.signals.choice import are_placeholders, choose_rate, refuse_repeats
from hmmann_ros.signals.nearest import listing, suggest


def choose_columns(
    path: Path, columns: Sequence[Column], request: Request
) -> tuple[Schema, list[Column]]:
    """The schema, and the column that holds each of its signals."""
    settings, model = request.settings, request.model
    rate = choose_rate(settings, model, request.model_name)
    predict = [_named(path, columns, text) for text in settings.predict or ()]
    given = [_named(path, columns, text) for text in settings.given or ()]
    ignored = [column for name in request.ignore for column in _matches(columns, name)]
    for name in request.ignore if model is None else ():
        if not _matches(columns, name):
            raise _no_column(path, columns, name)
    taken = [column for _, column in given] + ignored
    rest = [(c.name, c) for c in columns if c not in taken and is_signal(c, columns)]
    if model is None:
        predict = predict or rest
        if not predict:
            raise HmmannError(f"{path} has no column of numbers left to predict. Use --predict.")
        refuse_repeats([name for name, _ in predict + given])
        schema = Schema(tuple(dict(predict)), tuple(dict(given)), rate=rate)
        return schema, [column for _, column in predict + given]
    if are_placeholders(model.names) and not _matches(columns, model.names[0]):
        is_split_alike = len(given) in (0, len(model.given))
        named = (predict or rest) + given if is_split_alike else []
        names, chosen = tuple(name for name, _ in named), [column for _, column in named]
        refuse_repeats(names)
    else:
        names, chosen = model.names, _for_model(path, columns, request, dict(predict), dict(given))
    if len(chosen) != len(model.names):
        raise HmmannError(
            f"{request.model_name} is for other signals: it takes [{listing(model.names)}]. "
            "Leave --predict and --given unset, or use another model file."
        )
    width = len(model.predict)
    every_row = model.every_row and settings.rate is None
    return Schema(names[:width], names[width:], model.paths, rate, every_row), chosen


def _for_model(
    path: Path,
    columns: Sequence[Column],
    request: Request,
    predict: dict[str, Column],
    given: dict[str, Column],
) -> list[Column]:
    """Nothing if the columns that the user set are not the model's."""
    model = request.model
    assert model is not None
    for named, names in ((predict, model.predict), (given, model.given)):
        if named and set(map(str.lower, named)) != set(map(str.lower, names)):
            return []
    renamed = {name.lower(): column for name, column in (predict | given).items()}
    chosen = []
    for name, source in zip(model.names, model.paths or model.names, strict=True):
        # PlotJuggler names a column by its path, so a model of a bag fits the bag's export.
        label = name if _matches(columns, name) or not _matches(columns, source) else source
        if name.lower() not in renamed and not _matches(columns, label):
            raise HmmannError(
                f"{path} has no column '{name}', which {request.model_name} has. "
                "Rename a column, or fit without that signal."
            )
        chosen.append(renamed.get(name.lower()) or _column(path, columns, label))
    return chosen


def _named(path: Path, columns: Sequence[Column], text: str) -> tuple[str, Column]:
    name, equals, label = text.partition("=")
    if _matches(columns, text) or not equals:
        name = label = text
    return name.strip(), _column(path, columns, label)


def _column(path: Path, columns: Sequence[Column], name: str) -> Column:
    found = _matches(columns, name)
    if not found:
        raise _no_column(path, columns, name)
    if len(found) > 1:
        raise HmmannError(f"{path} has {len(found)} columns called '{name}'. Rename all but one.")
    if found[0].texts and not found[0].is_numeric:
        raise HmmannError(f"The column '{name}' of {path} is text. Choose one that holds numbers.")
    return found[0]


def _matches(columns: Sequence[Column], name: str) -> list[Column]:
    exact = [column for column in columns if column.name == name]
    return exact or [column for column in columns if _loosely(column.name) == _loosely(name)]


def _loosely(name: str) -> str:
    return re.sub(r"[\s./_]+", " ", name.lower()).strip()


def _no_column(path: Path, columns: Sequence[Column], name: str) -> HmmannError:
    names = [column.name for column in columns]
    return HmmannError(f"{path} has no column '{name}'. {suggest(name, names)}")
