"""einsum against NumPy's."""

import numpy as np
import pytest

import tilewright as tw


def operands_of(*shapes, dtype=np.float32):
    random = np.random.default_rng(1)
    return [random.integers(0, 5, shape).astype(dtype) for shape in shapes]


def assert_same(subscripts, *operands):
    expected = np.einsum(subscripts, *operands)
    found = tw.einsum(subscripts, *operands)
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
        ("i", operands_of((2,), dtype=complex), "operand 0 is complex128"),
    ],
)
def test_faults(subscripts, operands, message):
    with pytest.raises(tw.ArgumentError, match=message):
        tw.einsum(subscripts, *operands)
