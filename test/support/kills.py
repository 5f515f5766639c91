"""Killing a process that learns and saves as the node does."""

import multiprocessing
import random
import time
from itertools import cycle

from hmmann_ros import load
from hmmann_ros.online.segmenter import Segmenter
from hmmann_ros.online.store import Store
from hmmann_ros.online.warming import warm_up


def steps_learned(model):
    return int(model.section("buffer")["serial"][-1]) + 1


def losses_from_kills(path, steps, kills):
    """For each kill, the steps that are not in the file, and the ids of its concepts."""
    forking, delays, losses = multiprocessing.get_context("fork"), random.Random(0), []
    warm_up()
    for kill in range(kills):
        fed, saving = forking.RawValue("q", steps_learned(load(path))), forking.Semaphore(0)
        victim = forking.Process(target=_learn_for_ever, args=(path, steps, fed, saving))
        victim.start()
        assert saving.acquire(timeout=300)
        time.sleep(delays.uniform(0, 0.005 if kill % 2 else 0.1))  # Half land in that save.
        victim.kill()
        victim.join()
        model = load(path)
        losses.append((fed.value - steps_learned(model), {each.id for each in model.concepts}))
    return losses


def _learn_for_ever(path, steps, fed, saving):
    def save(model):
        saving.release()
        store.write(model.save)

    store = Store(path)
    store.claim()
    model = store.read(load)
    segmenter = Segmenter(model.schema, model, rate=model.schema.rate, save=save)
    for y, u in cycle(steps):
        fed.value += 1
        segmenter.step(y, u)
