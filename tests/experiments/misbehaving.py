"""Agents for Boast that hang, crash, dawdle or talk. Workers import this, so it imports little."""

import ctypes
import os
import resource
import signal
import time
from pathlib import Path

import numpy as np

import freaks_agents


def noisy(observations, masks):
    return (np.random.random(masks.shape) * masks + masks).argmax(axis=1)


def stuck(observations, masks):
    """Hangs in C, holding the GIL. It leaves its process id in the working folder."""
    Path(f"{os.getpid()}.pid").touch()
    while True:
        ctypes.PyDLL(None).sleep(1000)


def crashing(observations, masks):
    """Crashes only late in a small block."""
    if len(masks) < 3:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    return noisy(observations, masks)


def killed_once(observations, masks):
    """Its process is killed from outside if the working folder holds a fuse."""
    if len(masks) < 10 and Path("fuse").exists():
        Path("fuse").unlink(missing_ok=True)
        os.kill(os.getpid(), signal.SIGKILL)
    return noisy(observations, masks)


def slow_at_first(observations, masks):
    """A slow import, and then one long call for many games, which is within its allowance."""
    import slow_to_import  # noqa: F401

    if len(masks) > 100 and Path("fuse").exists():
        Path("fuse").unlink()
        time.sleep(1000)
    return noisy(observations, masks)


def restless(observations, masks):
    print("thinking aloud")
    os.chdir(os.sep)
    return noisy(observations, masks)


class Stubborn(freaks_agents.Agent):
    """Plays a favourite action whenever it may, and counts its calls."""

    def __init__(self, game, seed=None, favourite=0):
        super().__init__(game, seed)
        self.favourite, self.calls = favourite, 0

    def choose(self, batch, rows):
        self.calls += 1
        masks = batch.latest.action_mask[rows]
        return np.where(masks[:, self.favourite] & (self.calls % 3 > 0), self.favourite, noisy(None, masks))


class Forgetful(freaks_agents.Bot):
    def choose(self, decision):
        return self.rng.choice(np.flatnonzero(decision.action_mask))


class DeadOnArrival(Stubborn):
    def __init__(self, game, seed=None):
        os._exit(0)


class NeverReady(Stubborn):
    def __init__(self, game, seed=None):
        time.sleep(1000)
