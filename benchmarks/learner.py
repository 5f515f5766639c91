"""How well a fit with no labels finds people's labels, and what marks add. One thread a job."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from unittest.mock import patch

import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier

import hmmann_ros
from benchmarks.harness import Run, main, table
from benchmarks.series import Series, read_folder, recorded_peers
from hmmann_ros.arrays import Floats, Ints, Names
from hmmann_ros.hmm.chain import first_steps, runs
from hmmann_ros.induction import concepts
from hmmann_ros.model.hindsight import trace
from hmmann_ros.model.model import Model
from hmmann_ros.model.steps import gather

PEERS = ("hmmlearn-k", "hmmlearn-bic", "kmeans-k")
SURE = 0.9


def live(model: Model, y: Floats) -> tuple[Ints, Floats]:
    """The tracker's concepts, and its confidence."""
    traced = trace(model.parameters, gather(y))
    return np.array([id_ for _, id_, _ in model.meanings])[traced.state], traced.confidence


def sets_of(run: Run) -> dict[str, list[Series]]:
    series = run.series + read_folder(run.data / "cycles" / "tssb")
    return {group: list(members) for group, members in groupby(series, lambda each: each.group)}


def score(series: Series, labels: Ints) -> float:
    return series.ami(labels) if series.group == "tssb" else series.ari(labels)


def unlabelled(run: Run) -> None:
    def scores(series: Series, members: list[Series]) -> list[float]:
        # Each of TSSB's series has a scale of its own.
        lengths = [each.run_lengths for each in ([series] if series.group == "tssb" else members)]
        told = hmmann_ros.fit(series.y, timescale=float(np.median(np.concatenate(lengths))))
        model = hmmann_ros.fit(series.y)
        found, (now, confidence) = model.segment(series.y).concept, live(model, series.y)
        return [
            *(score(series, each) for each in (found, told.segment(series.y).concept, now)),
            _count_runs(now) / _count_runs(found),
            np.mean((now == found)[confidence > SURE]),
        ]

    def rows() -> Iterator[Sequence[object]]:
        peers = recorded_peers(run.data).groupby(["set", "peer"])["ari"].mean()
        for group, members in sets_of(run).items():
            means = np.mean([scores(series, members) for series in members], axis=0)
            yield group, *(f"{mean:.3f}" for mean in means), *(peers.get((group, p)) for p in PEERS)

    header = ["Set", "Default", "Told", "Live", "Live runs / hindsight", "Sure and right", *PEERS]
    table("Each recording fitted alone: mean ARI, or AMI for tssb", header, rows())


def ablations(run: Run) -> None:
    """The mean over the sets without each part."""
    sets = sets_of(run)

    def weighted(model: Model, **weights: float) -> Model:
        labelling = model.parameters.labelling._replace(**weights)
        return replace(model, parameters=model.parameters._replace(labelling=labelling))

    def row(name: str, fit: Callable[[Series], Model]) -> Sequence[object]:
        means = {
            group: np.mean([score(each, fit(each).segment(each.y).concept) for each in members])
            for group, members in sets.items()
        }
        cycles = means.pop("tssb", None)
        return name, f"{np.mean(list(means.values())):.3f}", cycles and f"{cycles:.3f}"

    def rows() -> Iterator[Sequence[object]]:
        models = {each.title: hmmann_ros.fit(each.y) for group in sets.values() for each in group}
        yield row("Nothing", lambda each: models[each.title])
        for name in "discriminant_weight", "network_weight":
            yield row(name, lambda each, name=name: weighted(models[each.title], **{name: 0.0}))
        for name, instead in {
            "held_levels": lambda steps, *_: np.zeros(len(steps.first), dtype=np.int64),
            "alike_merged": lambda _, __, labels: labels,
            "sharpened": lambda _, __, labels, ___: labels,
        }.items():
            with patch.object(concepts, name, instead):
                yield row(name, lambda each: hmmann_ros.fit(each.y))

    table("What each part adds", ["Without", "Series: ARI", "tssb: AMI"], rows())


def drives(run: Run) -> None:
    """Fit four drives, name each concept by its commonest label, and score the fifth."""
    everything = read_folder(run.data / "drives" / "neato")

    def row(fresh: Series) -> list[float]:
        seen = [each for each in everything if each is not fresh]
        y, names = [each.y for each in seen], np.concatenate([each.names for each in seen])
        model, centres = hmmann_ros.fit(y), KMeans(10, random_state=0)
        spread = np.vstack(y).std(axis=0)

        def right(known: Ints, found: Ints) -> float:
            commonest = {c: max(set(names), key=list(names[known == c]).count) for c in set(known)}
            return float(np.mean([commonest.get(c) for c in found] == fresh.names))

        found = model.segment(fresh.y).concept
        return [
            right(model.segment(y).concept, np.where(found > 0, found, -1)),
            right(centres.fit_predict(np.vstack(y) / spread), centres.predict(fresh.y / spread)),
            len(model.concepts),
            _count_runs(found),
            _count_runs(live(model, fresh.y)[0]),
        ]

    rows = [row(each) for each in everything]
    header = ["Drive", "Right", "Ten k-means centres", "Concepts", "Runs", "Live runs"]
    named = [[each.name, *map(float, cells)] for each, cells in zip(everything, rows, strict=True)]
    table("A drive that the fit did not see", header, [*named, ["Mean", *np.mean(rows, axis=0)]])


def marks(run: Run) -> None:
    """Taught on a set's first and third recordings, and scored on the others."""

    def scores(members: list[Series], choose: Callable[[Series], Names]) -> list[float]:
        taught, tested = members[0:3:2], members[1:2] + members[3:]
        names = [choose(each) for each in taught]
        model = hmmann_ros.fit([each.y for each in taught], marks=names)
        labels = {concept.id: concept.name for concept in model.concepts}
        ways = (
            lambda y: model.segment(y).label,
            lambda y: np.array([labels.get(id_, "") for id_ in live(model, y)[0]]),
            _forest([each.y for each in taught], np.concatenate(names)),
        )
        return [
            np.mean([np.mean((way(s.y) == s.names)[s.names != ""]) for s in tested]) for way in ways
        ]

    def rows() -> Iterator[Sequence[object]]:
        for group, members in sets_of(run).items():
            if group != "tssb" and len(members) > 1:
                yield group, *scores(members, _one_run_each), *scores(members, lambda s: s.names)

    ways = [f"{how}: {who}" for how in ("One run", "All") for who in ("ours", "live", "forest")]
    table("Steps named right", ["Set", *ways], rows())


def _one_run_each(series: Series) -> Names:
    """Of each behaviour, the run of median length."""
    names, (starts, ends) = np.full_like(series.names, ""), _runs(series.truth)
    for behaviour in range(series.classes):
        own = np.flatnonzero(series.truth[starts] == behaviour)
        chosen = own[np.argsort((ends - starts)[own])[len(own) // 2]]
        names[starts[chosen] : ends[chosen]] = series.names[starts[chosen]]
    return names


def _forest(taught: list[Floats], names: Names) -> Callable[[Floats], Names]:
    """On each signal's mean, spread and trend over three windows, with its votes smoothed."""

    def features(y: Floats) -> Floats:
        columns = []
        for length in 5, 21, 81:
            mean = uniform_filter1d(y, length, axis=0)
            spread = np.sqrt(uniform_filter1d((y - mean) ** 2, length, axis=0).clip(0))
            columns += [mean, spread, np.gradient(mean, axis=0)]
        return np.hstack(columns)

    rows = np.flatnonzero(names != "")
    rows = rows[:: 1 + len(rows) // 5000]
    forest = RandomForestClassifier(50, random_state=0)
    forest.fit(np.vstack([features(y) for y in taught])[rows], names[rows])
    return lambda y: forest.classes_[
        uniform_filter1d(forest.predict_proba(features(y)), 11, axis=0).argmax(axis=1)
    ]


def _runs(labels: Ints) -> tuple[Ints, Ints]:
    return runs(labels, first_steps([len(labels)]))


def _count_runs(labels: Ints) -> int:
    return len(_runs(labels)[0])


if __name__ == "__main__":
    parts = {"unlabelled": unlabelled, "drives": drives, "marks": marks, "ablations": ablations}
    main(__doc__, parts)
