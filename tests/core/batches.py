"""Ways to run a batch, in a module of their own so that a spawned process can import them."""

import threading

from freaks_env import make_batch


def running(games, game="boast", **options):
    batch = make_batch(game, games, seed=0, **options)
    batch.reset()
    return batch


def first_legal(batch):
    return batch.latest.action_mask.argmax(axis=1)


def trace(batch, steps=20):
    return [batch.step(first_legal(batch)) for _ in range(steps)]


def send_trace(batch, pipe):
    pipe.send((trace(batch), threading.active_count()))
