"""The keys are those of the real packages."""

import geopandas
import numpy as np
import s2sphere
from curvefold import Curve, geo
from hilbertcurve.hilbertcurve import HilbertCurve
from hypothesis import given
from hypothesis import strategies as st
from pmtiles.tile import tileid_to_zxy, zxy_to_tileid

longitudes, latitudes = st.floats(-180, 180), st.floats(-90, 90)
seeds = st.integers(0, 2**32)


@st.composite
def shapes_and_points(draw):
    bits = draw(st.integers(1, 64))
    axes = draw(st.integers(1, min(12, 128 // bits)))
    point = st.lists(st.integers(0, 2**bits - 1), min_size=axes, max_size=axes)
    return axes, bits, draw(st.lists(point, min_size=1, max_size=5))


def as_ints(keys):
    return [key if isinstance(key, int) else int.from_bytes(key) for key in keys.tolist()]


@given(shapes_and_points())
def test_hilbert_is_hilbertcurve(case):
    axes, bits, points = case
    curve, expected = (
        Curve.hilbert(axes, bits),
        HilbertCurve(bits, axes).distances_from_points(points),
    )
    assert [curve.encode(point) for point in points] == expected
    assert [list(curve.decode(key)) for key in expected] == points
    # Enough rows for the vector kernels.
    keys = curve.encode(points * 70)
    assert as_ints(keys) == expected * 70
    assert curve.decode(keys).tolist() == points * 70
    assert curve.decode(expected).tolist() == points


@given(shapes_and_points())
def test_morton_interleaves_with_axis_0_lowest(case):
    axes, bits, points = case
    expected = [
        sum((point[i] >> k & 1) << (k * axes + i) for i in range(axes) for k in range(bits))
        for point in points
    ]
    curve = Curve.morton(axes, bits)
    assert as_ints(curve.encode_columns(list(zip(*points, strict=True)))) == expected
    assert np.transpose(curve.decode_columns(expected)).tolist() == points


@given(seeds, st.integers(1, 16), st.floats(1e-3, 1e7))
def test_geopandas_is_hilbert_distance(seed, level, scale):
    xs, ys = np.random.default_rng(seed).normal(size=(2, 100)) * scale
    bounds = [(-scale, scale), (ys.min(), ys.max())]
    series = geopandas.GeoSeries.from_xy(xs, ys)
    expected = series.hilbert_distance(np.transpose(bounds).ravel(), level).to_numpy()
    keys = geo.Codec("geopandas", level=level, bounds=bounds).encode_columns(
        [xs, ys], dtype=np.uint32
    )
    assert keys.dtype == expected.dtype
    assert keys.tolist() == expected.tolist()


@given(st.data(), st.integers(0, 31))
def test_tile_ids_are_pmtiles(data, zoom):
    x, y = (data.draw(st.integers(0, 2**zoom - 1)) for _ in "xy")
    key = zxy_to_tileid(zoom, x, y)
    assert geo.tile_id(zoom, (x, y)) == key
    assert geo.tile_from_id(key) == (zoom, (x, y))
    assert (
        geo.Codec("pmtiles", level=zoom).encode(
            geo.Codec("tile", level=0).decode(f"{zoom}/{x}/{y}")
        )
        == key
    )


@given(longitudes, latitudes, st.integers(0, 31))
def test_tile_text_names_the_pmtiles_tile(lon, lat, zoom):
    key = geo.Codec("pmtiles", level=zoom).encode([lon, lat])
    assert geo.Codec("tile", level=zoom).encode([lon, lat]) == "{}/{}/{}".format(
        *tileid_to_zxy(key)
    )


@given(longitudes, latitudes, st.integers(0, 30))
def test_s2_is_s2sphere(lon, lat, level):
    cell = s2sphere.CellId.from_lat_lng(s2sphere.LatLng.from_degrees(lat, lon)).parent(level)
    signed = cell.id() - (cell.id() >> 63 << 64)
    center = cell.to_lat_lng()
    for scheme, key in [("s2", cell.id()), ("s2-signed", signed), ("s2-token", cell.to_token())]:
        codec = geo.Codec(scheme, level=level)
        assert codec.encode([lon, lat]) == key
        assert codec.encode_columns([[lon], [lat]]).tolist() == [key]
        found = s2sphere.LatLng.from_degrees(*codec.decode(key)[::-1])
        assert found.get_distance(center).degrees < 1e-9
