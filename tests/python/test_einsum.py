"""einsum against NumPy's."""

import os
import random

import numpy as np
import pytest

import tilewright as tw
from tilewright import _subscripts


def operands_of(*shapes, dtype=np.float32):
    numbers = np.random.default_rng(1)
    unit = 1j if np.dtype(dtype).kind == "c" else 0
    parts = [numbers.integers(0, 5, (2, *shape)) for shape in shapes]
    return [(real + unit * imaginary).astype(dtype) for real, imaginary in parts]


def assert_same(*arguments, optimize=True, **options):
    expected = np.einsum(*arguments, **options)
    found = tw.einsum(*arguments, optimize=optimize, **options)
    assert type(found) is type(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("bij,bjk->bik", [(3, 7, 13), (3, 13, 131)]),
        ("bij,bjk->bik", [(3, 0, 13), (3, 13, 5)]),
        ("bij,bjk->bik", [(3, 7, 0), (3, 0, 5)]),
        ("bij,bjk->bik", [(1, 7, 13), (1, 13, 5)]),
        ("...ij, ...jk", [(2, 1, 3, 4), (5, 4, 6)]),
        ("ij,jk,kl->il", [(17, 3), (3, 19), (19, 2)]),
        ("i,i", [(409,), (409,)]),
        ("ii", [(5, 5)]),
        ("ii->i", [(5, 5)]),
        ("bA", [(2, 3)]),
        (",i->i", [(), (3,)]),
        ("ij,ij->j", [(1, 3), (4, 3)]),
        ("i,j", [(1,), (1,)]),
    ],
)
def test_subscripts(subscripts, shapes):
    assert_same(subscripts, *operands_of(*shapes))


@pytest.mark.parametrize("dtypes", [("u4", "u4"), ("i1", "f8"), ("f2", "f2"), (">i4", "u1")])
def test_types(dtypes):
    assert_same("i,i->i", *(np.array([100, 3, 7], dtype) for dtype in dtypes))


def test_views():
    a, b = operands_of((7, 5), (14, 3))
    assert_same("ij,jk->ik", a.T, b[::-2])


def test_sublists():
    a, b = operands_of((3, 7, 13), (3, 13, 5))
    assert_same(a, [..., 0, 51], b, [..., 51, 26])
    assert_same(a, np.arange(3), b, (0, 2, 3), [0, 1, 3])
    assert_same(a[0], [26, 0])


@pytest.mark.parametrize(
    ("subscripts", "shapes", "dtype"),
    [
        ("ij,jk", [(7, 13), (13, 19)], "c8"),
        ("i,i,i,i,i,->i", [(5,)] * 5 + [()], "c16"),
        ("ii", [(3, 3)], ">c8"),
    ],
)
def test_complex_values(subscripts, shapes, dtype):
    assert_same(subscripts, *operands_of(*shapes, dtype=dtype))


def test_bools_mean_and_and_or():
    a, b = (own > 3 for own in operands_of((9, 20), (20, 11)))
    assert_same("ij,jk", a, b)
    assert_same("ij,jk", a, b.astype(np.float32))
    # Neither a count of 256 nor a product of 16 and 16 wraps to false.
    sixteens = np.full((2, 256), 16, np.uint8).view(bool)
    assert tw.einsum("ij,jk", sixteens, sixteens.T.copy()).view(np.uint8).tolist() == [[1, 1]] * 2


def test_float16_is_rounded_once():
    a = np.full(4, 300, np.float16)
    path = ["einsum_path", (0, 1), (0, 1)]
    assert tw.einsum("i,i,", a, a, np.float16(1 / 64), optimize=path) == np.float16(5625)


def test_subclasses_give_their_data():
    masked = np.ma.array(np.float32([1, 2, 3]), mask=[0, 1, 0])
    assert_same("i,i", masked, masked)
    assert_same("i->i", masked)


def test_dtype_and_casting():
    a = np.int8([100, 100])
    assert_same("i,i", a, a, dtype="f4")
    assert_same("i,i", a / 3, a.astype(object), dtype="f4", casting="unsafe", optimize=False)
    assert tw.einsum("i,i", a, a, out=np.zeros((), "f4")) == 20_000
    assert tw.einsum("i,i", a, a, dtype="f4", out=np.zeros((), "i2"), casting="unsafe") == 20_000


def test_out_broadcasts_and_takes_an_empty_sum():
    a, b = operands_of((1, 3), (3, 4))
    out = np.empty((2, 4), np.float32)
    np.testing.assert_array_equal(tw.einsum("ij,jk", a, b, out=out), [(a @ b)[0]] * 2)
    assert not tw.einsum("ij,jk", a[:, :0], b[:0], out=out).any()


@pytest.mark.parametrize("order", ["C", "F", "A", "K", "f", None])
@pytest.mark.parametrize("layout", "CF")
def test_order(order, layout):
    a, b = (np.asarray(own, order=layout) for own in operands_of((3, 4), (3, 4)))
    found, expected = (own.einsum("ij,ij->ij", a, b, order=order) for own in (tw, np))
    assert found.strides == expected.strides
    np.testing.assert_array_equal(found, expected)


def test_one_operand_without_a_sum_gives_a_view():
    a = np.zeros((3, 2, 3), object)
    tw.einsum("iji->ji", a)[1] = 7
    assert a[:, 1].tolist() == (7 * np.eye(3)).tolist()
    (b,) = operands_of((3, 4))
    assert tw.einsum("ij->ji", b, order="C").flags.c_contiguous
    b.flags.writeable = False
    assert not tw.einsum("ii->i", b[:, :3]).flags.writeable


@pytest.mark.parametrize(
    "optimize",
    [
        False,
        "greedy",
        "optimal",
        ("greedy", 0),
        ("optimal", 1e9),
        ["einsum_path", (1, 2), (0, 1)],
        ["einsum_path", (0,), (2, 1, 0)],
    ],
)
def test_optimize(optimize):
    assert_same("ij,jk,kl->il", *operands_of((17, 3), (3, 19), (19, 2)), optimize=optimize)


def test_a_path_is_followed():
    big, small = np.float32(1e30), np.float32(1e-30)
    for first, is_finite in [((0, 1), False), ((1, 2), True)]:
        found = tw.einsum(",,", big, big, small, optimize=["einsum_path", first, (0, 1)])
        assert np.isfinite(found) == is_finite


def test_more_than_a_kernel_takes():
    a, b = operands_of((2,) * 14, (2,) * 6)
    axes = np.random.default_rng(2).permutation(14).tolist()
    assert_same("...,...", a, a)
    assert_same("...,...", a.reshape(a.shape + (1,) * 46), 2 * np.float32(1))
    assert_same(a, range(14), axes[:13])
    assert_same(a, range(14), b, [axes[0], 14, axes[1], 15, 16, 16], [15, *axes[1:], 14])
    # A chain of 18 letters, and 70 factors.
    (link,) = operands_of((2, 2), dtype=np.int64)
    chain = [own for number in range(17) for own in (link, [number, number + 1])]
    assert_same(*chain, optimize=False)
    assert tw.einsum(",".join("i" * 70), *[np.float32([1, -1, 2])] * 70) == np.float32(2**70)


def test_out_may_be_a_view_or_an_operand():
    a, b = operands_of((4, 4), (4, 4))
    expected = a @ b
    for out in (np.empty_like(a), np.empty_like(a).T, a):
        assert tw.einsum("ij,jk", a, b, out=out) is out
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("subscripts", "views"),
    [
        ("ij->ji", lambda a: (a, a)),
        ("ij,jk->ik", lambda a: (a[:4], a.T[:, :6], a[1:5])),
        ("ij,ij->ij", lambda a: (a[:, :3], a[:, ::2], a[:, 1:4])),
        ("ij,jk,kl->il", lambda a: (a, a.T, a[::-1], a)),
        ("ii->i", lambda a: (a, a[2])),
    ],
)
def test_out_may_overlap_operands_in_part(subscripts, views):
    (a,) = operands_of((6, 6))
    expected = a.copy()
    *operands, out = views(expected)
    out[...] = np.einsum(subscripts, *operands).copy()
    *operands, out = views(a)
    tw.einsum(subscripts, *operands, out=out)
    np.testing.assert_array_equal(a, expected)


@pytest.mark.parametrize(
    ("subscripts", "operands", "message"),
    [
        ("ij,jk", operands_of((2, 3), (4, 5)), r"operand 1 has the shape \(4, 5\).*'j' is 3"),
        ("ij", operands_of((2,)), "operand 0 has the shape"),
        ("i,i", operands_of((2,)), "name 2 operands"),
        ("i->ii", operands_of((2,)), "'i' is repeated"),
        ("i}", operands_of((2,)), "not made of letters"),
        ("i- >i", operands_of((2,)), "not made of letters"),
        ("...,...", operands_of((2,), (3,)), "a dimension of '...' is 2"),
        ("i->", operands_of((2,), dtype=object), "no kernel computes in object"),
        ("i->", operands_of((2,), dtype=np.longdouble), "no kernel computes in longdouble"),
        (np.ones(2), [[52]], "52 is not from 0 to 51"),
        (np.ones(2), [[0.0]], "no list of integers"),
    ],
)
def test_faults(subscripts, operands, message):
    with pytest.raises(tw.ArgumentError, match=message):
        tw.einsum(subscripts, *operands)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dtype": "i4"}, TypeError, "operand 0 is float32, which casting='safe' .* int32"),
        ({"out": np.zeros(2, "f2")}, TypeError, "the result is float32, .* float16"),
        ({"out": np.zeros(1)}, ValueError, r"'out' has the shape \(1,\)"),
        ({"out": [0, 0]}, TypeError, "'out' must be an array"),
        ({"order": "W"}, ValueError, "'order' is 'W'"),
        ({"casting": "any"}, ValueError, "'casting' is 'any'"),
        ({"optimize": "best"}, TypeError, "'optimize' is 'best'"),
        ({"optimize": ["einsum_path", (0,)]}, RuntimeError, "leaves 2 operands"),
        ({"optimize": ["einsum_path", (0, 2)]}, RuntimeError, "does not pick from 2"),
    ],
)
def test_faulty_options(options, error, message):
    with pytest.raises(error, match=message) as caught:
        tw.einsum("i,i->i", *operands_of((2,), (2,)), **options)
    assert isinstance(caught.value, tw.ArgumentError)


def shape_by_tilewright(subscripts, shapes):
    terms, output = _subscripts.expanded(subscripts, shapes)
    extents = _subscripts.extents_of(terms, shapes)
    return tuple(extents[letter] for letter in output)


def test_random_subscripts_are_read_as_numpy_reads_them():
    dice = random.Random(1)
    pieces = [*"iijjkA", "...", "...", *"iijjk", ",", ",", "->", *" .->0\u00e9"]
    accepted = 0
    for _ in range(int(os.environ.get("TILEWRIGHT_SUBSCRIPTS", "20000"))):
        subscripts = "".join(dice.choices(pieces, k=dice.randrange(9)))
        shapes = [
            tuple(dice.choices([1, 2, 2, 2, 3], k=sum(map(str.isalpha, term)) + dice.randrange(2)))
            for term in subscripts.partition("->")[0].split(",")
        ]
        try:
            expected = np.einsum(subscripts, *map(np.zeros, shapes)).shape
        except ValueError:
            with pytest.raises(tw.ArgumentError):
                shape_by_tilewright(subscripts, shapes)
        else:
            assert shape_by_tilewright(subscripts, shapes) == expected, (subscripts, shapes)
            accepted += 1
    assert accepted > 1000
