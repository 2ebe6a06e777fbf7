"""Tells an address that many updates meet at from the unevenness of a random sample."""

from collections.abc import Iterable
from math import log
from typing import NamedTuple

from offcast.result.raw_memory import STORE_HASHES

_CHANCE = 0.001


class StoreSample(NamedTuple):
    """What one visit saw of a store."""

    entries: int  # that it stands for
    stores: int
    hottest_stores: int  # at the addresses of one of STORE_HASHES


def is_beyond_chance(hottest: int, total: int, places: int) -> bool:
    """By Chernoff's bound on a Poisson count, for the fullest of the places."""
    even = total / places
    return hottest > even and hottest * log(hottest / even) - hottest + even > log(places / _CHANCE)


def hottest_share(samples: Iterable[StoreSample], addresses: int) -> float:
    """Each sample is judged alone: a sum of their maxima would lie far beyond chance."""
    whole = excess = 0.0
    for entries, stores, hottest in samples:
        whole += entries * stores
        if is_beyond_chance(hottest, stores, min(addresses, STORE_HASHES)):
            others = (stores - hottest) / (STORE_HASHES - 1)  # that share its hash
            excess += entries * max(0, hottest - others - stores / addresses)
    return 1 / addresses + excess / (whole or 1)
