"""Random numbers that depend on SOLUTIONS_SEED and a name, and on nothing that ran before."""

import hashlib
import os

import numpy as np


def random_stream(name: object) -> np.random.Generator:
    """Return a generator that gives the same numbers for the same name and ``SOLUTIONS_SEED``.

    >>> random_stream("20.4").random() == random_stream("20.4").random()
    True
    """
    key = f"{os.environ.get('SOLUTIONS_SEED') or '0'}/{name}"
    return np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest()))
