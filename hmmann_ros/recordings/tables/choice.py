"""Which of a table's columns to predict, and which are given."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hmmann_ros.errors import HmmannError
from hmmann_ros.model.schema import Schema
from hmmann_ros.recordings.request import Request
from hmmann_ros.recordings.tables.table import Table
from hmmann_ros.signals.choice import are_placeholders, choose_rate, refuse_repeats
from hmmann_ros.signals.nearest import listing


def choose_columns(table: Table, request: Request) -> tuple[Schema, list[str]]:
    """The schema, and the column that holds each of its signals."""
    settings, model = request.settings, request.model
    rate = choose_rate(settings, model, request.model_name)
    if model:
        request.refuse_marks_among([c for n in model.names for c in table.matches(n)], table.marks)
    predict = list(_named(table, settings.predict or ()))
    given = list(_named(table, settings.given or ()))
    taken = [table.marks, *(column for _, column in given)]
    for name in request.ignore:
        taken += table.matches(name) if model else table.find(name)
    named = (predict or [(name, name) for name in table.signals if name not in taken]) + given
    if model is None and len(named) == len(given):
        fix = f"{table.unread()} Give each number a column." if table.unread() else "Use --predict."
        raise HmmannError(f"{table.path} has no column of numbers left to predict. {fix}")
    if model and not (are_placeholders(model.names) and not table.matches(model.names[0])):
        named = _for_model(table, request, dict(predict), dict(given))
    names, chosen = tuple(name for name, _ in named), [column for _, column in named]
    refuse_repeats(names)
    if model is None:
        width = len(names) - len(given)
        return Schema(names[:width], names[width:], rate=rate, continuous=True), chosen
    if len(chosen) != len(model.names) or len(given) not in (0, len(model.given)):
        raise HmmannError(
            f"{request.model_name} is for other signals: it takes [{listing(model.names)}]. "
            "Leave --predict and --given unset, or use another model file."
        )
    width = len(model.predict)
    every_row = model.every_row and settings.rate is None
    return replace(
        model, predict=names[:width], given=names[width:], rate=rate, every_row=every_row
    ), chosen


def _for_model(
    table: Table, request: Request, predict: dict[str, str], given: dict[str, str]
) -> list[tuple[str, str]]:
    """Nothing if the columns that the user set are not the model's."""
    model = request.model
    assert model is not None
    for named, names in ((predict, model.predict[: model.measured]), (given, model.given)):
        if named and set(map(str.lower, named)) != set(map(str.lower, names)):
            return []
    renamed = {name.lower(): [column] for name, column in (predict | given).items()}
    chosen = []
    for name, source in zip(model.names, model.paths or model.names, strict=True):
        # PlotJuggler names a column by its path, so a model of a bag fits the bag's export.
        own = table.matches(name) or (table.matches(source) if source else [name])
        if not (found := renamed.get(name.lower(), own)):
            raise HmmannError(
                f"{table.path} has no column '{name}', which {request.model_name} has. "
                "Rename a column, or fit without that signal."
            )
        chosen.append((name, _only(table, found, name) if source else found[0]))
    return chosen


def _named(table: Table, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, label = map(str.strip, text.partition("="))
        if table.matches(text) or not equals:
            name = label = text.strip()
        found = table.find(label)
        if found == [table.marks]:
            continue
        if found[0].startswith(f"{label}["):
            yield from ((name + column.removeprefix(label), column) for column in found)
        else:
            yield name, _only(table, found, label)


def _only(table: Table, found: Sequence[str], name: str) -> str:
    if len(found) > 1:
        raise HmmannError(f"{table.path} has {len(found)} columns like '{name}'. Name one exactly.")
    if found[0] not in table.numeric and table.frame[found[0]].count():
        raise HmmannError(f"The column '{name}' of {table.path} is text. Choose one of numbers.")
    return found[0]
