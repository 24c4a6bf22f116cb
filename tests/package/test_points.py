"""`argsort_points`, `partition` and the scale `isotropic`."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from curvefold import Curve, Grid, argsort, argsort_points, partition


def cloud(rows, axes):
    return np.random.default_rng(axes).normal(size=(rows, axes))


def by_definition(points, make=Curve.hilbert):
    """Whole keys of 31 bits an axis, in a cube on the points' lowest corner."""
    shifted, axes = points - points.min(axis=0), points.shape[1]
    cells = Grid([(0, shifted.max())] * axes, 31).cell(shifted)
    return np.argsort(make(axes, 31).encode(cells), kind="stable")


def mean_step(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).mean()


@pytest.mark.parametrize(("rows", "axes"), [(1, 2), (9, 1), (200_000, 3), (3000, 33), (3000, 100)])
@pytest.mark.parametrize("curve", ["hilbert", "morton"])
def test_the_order_is_that_of_the_whole_keys(rows, axes, curve):
    points = cloud(rows, axes)
    # A far point crowds the others into few coarse cells, and copies make true ties.
    crowded = np.vstack([points, points[:50], np.full(axes, 3000.0)])
    for case in (points, crowded):
        expected = by_definition(case, getattr(Curve, curve))
        assert (argsort_points(case, curve=curve) == expected).all()


def test_every_form_of_an_array_and_any_threads_give_one_order():
    points = np.random.default_rng(1).integers(0, 200, (70_000, 3))
    expected = argsort_points(points.astype(float), threads=1)
    assert expected.dtype == np.int64
    forms = [points.astype(kind) for kind in ("u1", "f2", "f4", ">f8", object)]
    for form in [*forms, points.tolist(), np.asfortranarray(points), points.repeat(2, 0)[::2]]:
        assert (argsort_points(form) == expected).all()


def test_nan_comes_last_and_extremes_keep_their_place():
    points = np.ma.masked_equal(
        [[np.nan, 0], [np.inf, 0], [7, 0], [1e308, 0], [-1e308, 0], [2, 0]], 7
    )
    assert argsort_points(points).tolist() == [4, 5, 1, 3, 0, 2]
    assert argsort_points(np.full((3, 2), np.nan)).tolist() == [0, 1, 2]
    assert argsort_points(np.ones((3, 2))).tolist() == [0, 1, 2]
    assert argsort_points(np.empty((0, 2))).tolist() == []


def test_rows_without_a_place_do_not_set_the_scale_in_any_kind_of_table():
    points = cloud(5000, 2)
    expected = [*argsort_points(points), 5000]
    table = pa.table({"x": [*points[:, 0], -3e38], "y": [*points[:, 1], None]})
    array = np.vstack([points, [-3e38, np.nan]])
    lists = pa.FixedSizeListArray.from_arrays(array.ravel(), 2)
    for form in (array, table, table.to_pandas().astype("Float64"), lists):
        assert argsort_points(form).tolist() == expected
    with pytest.raises(TypeError, match="number"):
        argsort_points(pa.table({"x": ["3"], "y": [1]}))


def test_isotropic_keeps_the_steps_of_a_flat_cloud_short():
    points = np.random.default_rng(1).uniform(0, [1000, 1000, 1], (50_000, 3))
    table = pa.table(list(points.T), ["x", "y", "z"])
    for order in (argsort_points, lambda _, scale: argsort(table, ["x", "y", "z"], scale=scale)):
        steps = [mean_step(points[order(points, scale=s)]) for s in ("isotropic", "linear", "rank")]
        assert 2.5 * steps[0] < min(steps[1:]) and max(steps) < mean_step(points) / 10


def test_in_a_table_isotropic_measures_every_type_of_number_alike():
    points = np.random.default_rng(1).integers(0, [1024, 64, 16], (2000, 3))
    x, y, z = points.T
    plain = pa.table({"x": x.astype(float), "y": y.astype(float), "z": z.astype(float)})
    mixed = pa.table(
        {"x": x.astype("u8"), "y": [Decimal(f"{v}.000") for v in y], "z": z.astype("f4")}
    )
    orders = [argsort(table, ["x", "y", "z"], scale="isotropic") for table in (plain, mixed)]
    assert mean_step(points[orders[0]]) == pytest.approx(mean_step(points[orders[1]]), rel=0.01)

    named = plain.append_column("name", pa.array(map(str, x)))
    assert len(argsort(named, ["name", "x", "y"], scale=["rank", "isotropic", "isotropic"])) == 2000
    with pytest.raises(ValueError, match='"name" holds no plain numbers'):
        argsort(named, ["name", "x"], scale="isotropic")


@pytest.mark.parametrize("parts", [1, 7, 64, 6000])
def test_parts_have_equal_weights_to_within_one_points(parts):
    points = cloud(5000, 3)
    skewed = np.random.default_rng(1).pareto(2, 5000) * (np.arange(5000) % 3 > 0)
    for weights in (None, skewed, np.full(5000, 1e308)):
        labels = partition(points, parts, weights=weights)
        shares = np.ones(5000) if weights is None else weights / weights.max()
        totals = np.bincount(labels, shares, parts)
        assert len(totals) == parts and abs(totals - totals.mean()).max() <= 1 + 1e-9
        assert (np.diff(labels[argsort_points(points)]) >= 0).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: argsort_points([1, 2, 3]), ValueError, r"shape \(n, axes\)"),
        (lambda: argsort_points([["1", "2"]]), TypeError, "must be numbers"),
        (lambda: argsort_points([[1, 2]], curve="gilbert"), ValueError, "hilbert"),
        (lambda: argsort_points([[1, 2]], scale="log"), ValueError, "isotropic"),
        (lambda: argsort_points(np.zeros((1, 70_000))), ValueError, "65536 axes"),
        (lambda: partition([[1, 2]], 0), ValueError, "at least 1"),
        (lambda: partition([[1, 2]], 2, weights=[1, 1]), ValueError, r"shape \(1,\)"),
        (lambda: partition([[1], [2]], 2, weights=[1, -1]), ValueError, "row 1"),
        (lambda: partition([[1], [2]], 2, weights=[0, 0]), ValueError, "are 0"),
    ],
)
def test_a_refusal_names_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_list_of_masked_rows_keeps_its_masks_and_text_is_no_number():
    rows = list(np.ma.array([[0, 0], [5, 5.0]], mask=[[1, 1], [0, 0]]))
    assert argsort_points(rows).tolist() == [1, 0]
    with pytest.raises(TypeError, match="not text"):
        argsort_points(np.array([["1"], ["2"]], object))


def test_partition_stretches_axes_in_different_units():
    points = np.array(
        [[0, 0], [1, 0], [0, 1], [1, 1], [0, 1e6], [1, 1e6], [0, 999_999], [1, 999_999]]
    )
    assert partition(points, 4, scale="linear").tolist() == [0, 3, 0, 3, 1, 2, 1, 2]
    assert partition(points, 2).tolist() == [0] * 4 + [1] * 4
