"""What is built on concepts: routines, the cascade, generation and comparison."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from rich.console import Console
from rich.table import Table
from sklearn.metrics import adjusted_rand_score

import hmmann_ros
from benchmarks.worlds import words
from benchmarks.worlds.attractors import runs_on_attractors
from benchmarks.worlds.routines import ORDERS, SHAKE, WAVE, lessons, perform, signals
from hmmann_ros import sim
from hmmann_ros.structure.cascade import Cascade
from hmmann_ros.structure.distances import compare
from hmmann_ros.structure.generation import generate
from hmmann_ros.structure.routines import Routines

SEEDS = range(9001, 9006)
Rows = Iterator[tuple[str, str]]


def routines() -> Rows:
    settings = {
        "each repeated 3-6 times": {},
        "the same, a tenth of runs slipping": {"noise": 0.1},
        "each performed once": {"repeats": (1, 1), "blocks": 120},
    }
    for name, how in settings.items():
        scores = []
        for rng in map(np.random.default_rng, SEEDS):
            found = Routines.fit([perform(ORDERS, rng, **how)[0]])
            concept, truth = perform(ORDERS, rng, **how)
            live = [*map(found.tracker().step, concept.tolist())]
            scores.append([adjusted_rand_score(truth, r) for r in (found.segment(concept), live)])
        hindsight, causal = np.mean(scores, axis=0)
        yield f"Three orders of four concepts, {name}", f"ARI {hindsight:.2f}; live {causal:.2f}"

    from_signals, greets = [], 0
    for rng in map(np.random.default_rng, SEEDS):
        concept, truth = perform(ORDERS, rng)
        model = hmmann_ros.fit(y := signals(concept, rng))
        routine = Routines.of(model).segment(model.segment(y).concept)
        from_signals.append(adjusted_rand_score(truth, routine))
        found = Routines.fit(lessons(rng))
        pairs = (
            [[*map(found.pattern, pair)] for pair in found.above.patterns] if found.above else []
        )
        greets += pairs == [[WAVE, SHAKE]]
    yield "Three orders, from signals", f"ARI {np.mean(from_signals):.2f}"
    yield "Wave and shake found, and greet above them", f"{greets} of {len(SEEDS)}"


def cascade() -> Rows:
    wrong, met = np.sum([words.naming_experiment(seed) for seed in SEEDS], axis=0)
    yield "Boxes misnamed after 5 minutes, segmenters starting with nothing", f"{wrong} of {met}"
    results = []
    for rng in map(np.random.default_rng, SEEDS):
        learner, (concepts, names) = Cascade(["a", "b"]), words.encounters(words.ALIKE, rng, 85)
        words.teach(learner, concepts, words.spoken(names, rng))
        results.append(words.naming_errors(learner, *words.encounters(words.ALIKE, rng, 40)))
    yield "Errors on a word that needs two senses", "{} of {}".format(*np.sum(results, axis=0))


def generation() -> Rows:
    shares = []
    for seed in SEEDS:
        run = sim.record(seed, 300)
        model = hmmann_ros.fit(run.y, given=run.u)
        shares += [
            generate(model, c.id, seed=n).agreement for c in model.concepts for n in range(5)
        ]
    yield (
        "Generated steps labelled as asked",
        f"mean {np.mean(shares):.0%}; least {min(shares):.0%}",
    )


def comparison() -> Rows:
    right, farthest = [], 0
    for seed in SEEDS:
        runs, truth = runs_on_attractors(np.random.default_rng(seed))
        right += [truth[i] == truth[j] for i, j in enumerate(compare(runs).nearest)]
        drives = [sim.record(10 * seed + n, 180, drag=0.15 * (n == 0)) for n in range(10)]
        farthest += compare([np.hstack([run.y, run.u]) for run in drives]).remoteness.argmax() == 0
    yield "Runs nearest to one on their own attractor", f"{sum(right)} of {len(right)}"
    yield "A wheel dragging by 15% is the farthest of ten runs", f"{farthest} of {len(SEEDS)}"


def scaling() -> Rows:
    rng = np.random.default_rng(0)
    concept = perform(ORDERS, rng, blocks=700, noise=0.05)[0][:200_000]
    y, found = signals(concept, rng), Routines.fit([concept])
    scenes, names = words.encounters(words.ALIKE, rng, 1000)
    heard = words.spoken(names, rng)
    jobs: dict[str, tuple[int, Callable[[int], object]]] = {
        "Routines.fit": (200_000, lambda n: Routines.fit([concept[:n]])),
        "Routines.segment": (200_000, lambda n: found.segment(concept[:n])),
        "Routine tracker": (200_000, lambda n: [*map(found.tracker().step, concept[:n].tolist())]),
        "Cascade": (30_000, lambda n: words.teach(Cascade(["a", "b"]), scenes[:n], heard[:n])),
        "compare, 10 runs": (200_000, lambda n: compare(np.split(y[:n], 10))),
    }
    for name, (steps, job) in jobs.items():
        small, large = (min(_seconds(job, n) for _ in range(3)) for n in (steps // 10, steps))
        yield f"{name}, {steps:,} steps", f"{large * 1e3:.0f} ms; {large / small:.1f} x a tenth"


def _seconds(job: Callable[[int], object], steps: int) -> float:
    start = time.process_time()
    job(steps)
    return time.process_time() - start


def main() -> None:
    table = Table(
        "What", "Result", caption=f"Accuracy is over {len(SEEDS)} seeds; times are CPU time."
    )
    for part in routines, cascade, generation, comparison, scaling:
        for row in part():
            table.add_row(*row)
        table.add_section()
    Console().print(table)


if __name__ == "__main__":
    main()
