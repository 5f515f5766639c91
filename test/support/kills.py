"""Killing a process that does nothing but save a model."""

import multiprocessing
import random
import time

from hmmann_ros import load
from hmmann_ros.online.store import Store


def concepts_after_kills(path, kills):
    model, forking = load(path), multiprocessing.get_context("fork")
    delays, survivors = random.Random(0), []
    for _ in range(kills):
        started = forking.Semaphore(0)
        writer = forking.Process(target=_save_for_ever, args=(path, model, started))
        writer.start()
        assert started.acquire(timeout=60)
        time.sleep(delays.uniform(0, 0.02))
        writer.kill()
        writer.join()
        survivors.append(load(path).concepts)
    return survivors


def _save_for_ever(path, model, started):
    store = Store(path)
    store.read(load)
    while True:
        store.write(model.save)
        started.release()
