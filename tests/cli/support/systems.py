"""Files in known coordinate systems."""
import numpy as np

from . import las

MODEL, GEOGRAPHIC, PROJECTED, VERTICAL, VERTICAL_UNIT = 1024, 2048, 3072, 4096, 4099
UTM_31, UTM_32, LONGITUDE_LATITUDE, WEB_MERCATOR = 32631, 32632, 4326, 3857
METRE, FOOT, US_FOOT = 9001, 9002, 9003
METRES = {METRE: 1, FOOT: 0.3048, US_FOOT: 1200 / 3937}
EARTH_RADIUS, FLATTENING = 6378137, 1 / 298.257223563


def file(world, code, /, height_unit=None, vertical=None, **values):
    """A LAS file of those positions in the system with that EPSG code, or in none."""
    degrees = code == LONGITUDE_LATITUDE
    scale = np.array([1e-8, 1e-8, 0.001] if degrees else [0.001] * 3)
    offset = np.round(np.mean(world, axis=0))
    keys = {MODEL: 1 + degrees, GEOGRAPHIC if degrees else PROJECTED: code, VERTICAL_UNIT: height_unit,
            VERTICAL: vertical}
    vlrs = [las.geotiff({key: value for key, value in keys.items() if value})] if code else []
    return las.file(las.points(world - offset, 3, scale, **values), scale=scale, offset=offset, vlrs=vlrs)


def utm(world, zone):
    """From longitude, latitude and height, by Krüger's series, which is good to well under a millimetre."""
    longitude, latitude = np.radians(world[:, 0] - (6 * zone - 183)), np.radians(world[:, 1])
    n = FLATTENING / (2 - FLATTENING)
    eccentricity = 2 * np.sqrt(n) / (1 + n)
    t = np.sinh(np.arctanh(np.sin(latitude)) - eccentricity * np.arctanh(eccentricity * np.sin(latitude)))
    sphere = np.arctan2(t, np.cos(longitude)) + 1j * np.arctanh(np.sin(longitude) / np.hypot(1, t))
    terms = n / 2 - 2 * n**2 / 3 + 5 * n**3 / 16, 13 * n**2 / 48 - 3 * n**3 / 5, 61 * n**3 / 240
    plane = sphere + sum(term * np.sin(2 * order * sphere) for order, term in enumerate(terms, 1))
    plane *= 0.9996 * EARTH_RADIUS / (1 + n) * (1 + n**2 / 4 + n**4 / 64)
    return np.stack([500000 + plane.imag, plane.real, world[:, 2]], axis=1)


def web_mercator(world):
    longitude, latitude = np.radians(world[:, :2]).T
    return np.stack([EARTH_RADIUS * longitude, EARTH_RADIUS * np.arctanh(np.sin(latitude)), world[:, 2]],
                    axis=1)


def places(count, seed=1):
    """Longitudes, latitudes and heights within about 100 m, where UTM zones 31 and 32 meet."""
    return np.random.default_rng(seed).uniform((5.9995, 49.9995, 100), (6.0005, 50.0005, 150), (count, 3))
