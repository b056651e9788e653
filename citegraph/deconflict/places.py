"""Whether one place may lie within another. `gazetteer.parquet` is drawn from GeoNames (geonames.org, CC BY 4.0)."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from citegraph.core.database import Connection, literal
from citegraph.deconflict.wording import WORDING, words

GAZETTEER = Path(__file__).with_name("gazetteer.parquet")
_AREA = re.compile("|".join(WORDING["places"]["areas"]))
_COUNTY = 3
_WELL_KNOWN = 15_000
"""A smaller town may well have a namesake that is too small for the gazetteer."""
_CITY = 250_000
_HAS_DISTRICTS = 100_000
_PEOPLE_PER_KM2, _WIDEST_RADIUS_KM = 1000, 25


class Place(NamedTuple):
    path: list[str]
    """Country, state, county and the word "town", as far as it goes."""
    population: int
    latitude: float
    longitude: float

    @property
    def is_town(self) -> bool:
        return len(self.path) > _COUNTY


def place_key(name: str) -> str:
    return " ".join(words(name))


class Gazetteer:
    """What some names may mean, the likeliest reading first."""

    def __init__(self, db: Connection, names: Iterable[str]) -> None:
        # "Leeds, England" is looked up as Leeds.
        keys = {name: place_key(name.partition(",")[0]) for name in names}
        # As constants the names let DuckDB skip row groups, which a bound list does not.
        query = f"""SELECT name, list((path, population, latitude, longitude) ORDER BY population DESC, path, latitude)
            FROM read_parquet(?) WHERE name IN ({", ".join(map(literal, set(keys.values())))}) GROUP BY name"""
        found = dict(db.execute(query, [str(GAZETTEER)]).fetchall()) if keys else {}
        self._readings = {name: _ranked([Place(*row) for row in found.get(key, ())]) for name, key in keys.items()}

    def knows(self, name: str) -> bool:
        return bool(self._readings[name])

    def may_be_district(self, inner: str, outer: str) -> bool:
        """The gazetteer lacks most parts of a city, though it may have a small namesake abroad."""
        ones, others = self._readings[inner], self._readings[outer]
        if not others or others[0].population < _HAS_DISTRICTS or (ones and ones[0].population >= _HAS_DISTRICTS):
            return False
        city = others[0]
        is_unlisted = all(one.population < _WELL_KNOWN and one.path[0] != city.path[0] for one in ones)
        return is_unlisted or any(_may_contain(city, one) for one in ones)

    def is_within(self, inner: str, outer: str) -> bool:
        """By the likeliest reading of each."""
        ones, others = self._readings[inner], self._readings[outer]
        return bool(ones and others) and _contains(others[0], ones[0])

    def may_be_within(self, inner: str, outer: str, outer_type: str) -> bool:
        ones, others = self._readings[inner], self._readings[outer]
        is_country_or_state = bool(others) and len(others[0].path) < _COUNTY
        if not is_country_or_state and _sounds_like_an_area(outer, outer_type):
            return True
        if not others:
            return False
        likely = [other for other in others if 10 * other.population >= others[0].population]
        if others[0].is_town:
            return bool(ones) and any(_may_contain(other, ones[0]) for other in likely)
        if not ones or ones[0].population < _WELL_KNOWN:
            return True
        return any(_may_contain(other, one) for one, other in product(ones, others)) or any(
            _shares_a_state(other, ones[0]) for other in likely
        )


@lru_cache(maxsize=100_000)
def _sounds_like_an_area(name: str, type: str) -> bool:
    return type.lower() in WORDING["places"]["area_types"] or bool(_AREA.search(place_key(name)))


def _ranked(readings: list[Place]) -> list[Place]:
    """Many a town gives its name to the area around it. The name means the area only if that is far larger."""
    return sorted(readings, key=lambda place: (len(place.path) > 1, -place.population * (10 if place.is_town else 1)))


def _contains(outer: Place, inner: Place) -> bool:
    return len(outer.path) < len(inner.path) and inner.path[: len(outer.path)] == outer.path


def _may_contain(outer: Place, inner: Place) -> bool:
    """The gazetteer lists a city's districts as towns, so a much smaller town close by may be one."""
    if outer == inner or _contains(outer, inner):
        return True
    if not (outer.is_town and inner.is_town) or outer.population < max(_CITY, 2 * inner.population):
        return False
    east = (outer.longitude - inner.longitude) * math.cos(math.radians(outer.latitude))
    radius = min(math.sqrt(outer.population / _PEOPLE_PER_KM2 / math.pi), _WIDEST_RADIUS_KM)
    return 111 * math.hypot(outer.latitude - inner.latitude, east) < radius


def _shares_a_state(county: Place, place: Place) -> bool:
    """People use a county's old bounds: Plymouth is in Devon, though it governs itself."""
    return len(county.path) == _COUNTY and place.is_town and county.path[:2] == place.path[:2]
