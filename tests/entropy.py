"""Gives each test and fixture a stream of its own in place of the system's entropy, so that every run is alike.

A fresh seed still differs from the last one drawn. A process that a test starts has real entropy.
"""

import os
import random
import secrets
import sys

import numpy as np
import pytest

_STREAM = random.Random()


def restart(name):
    _STREAM.seed(name)
    random.seed(_STREAM.getrandbits(32))
    np.random.seed(_STREAM.getrandbits(32))
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(_STREAM.getrandbits(32))


def pytest_configure():
    secrets.randbits = np.random.bit_generator.randbits = _STREAM.getrandbits
    secrets.randbelow = _STREAM.randrange
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_STREAM.seed)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    restart(fixturedef.argname)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    restart(f"{item.path.name} {item.name}")
