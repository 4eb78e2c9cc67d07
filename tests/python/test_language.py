"""What each form of the tensor language computes, against NumPy."""

import numpy as np
import pytest

import tilewright as tw

SIZES = [0, 1, 7, 131]
RANDOM = np.random.default_rng(20)


def load(text, **options):
    program = tw.parse(text, **options)
    return program[program.kernels[-1]].load()


def floats(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def integers(*shape):
    return RANDOM.integers(-9, 10, shape, np.int32)


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def test_a_gather_tests_only_the_indices_that_are_selected():
    kernel = load("""kernel k(table: f32[V, D], ids: i32[T]) -> (y: f32[T, D]) {
      y[t, d] = select(ids[t] == -1, 0, table[ids[t], d]) }""")
    for count in SIZES:
        table, ids = floats(11, 5), RANDOM.integers(-1, 11, count, np.int32)
        same(kernel(table, ids), np.where(ids[:, None] < 0, 0, table[ids]))
    for bad in (11, -2, 2**31 - 1):
        with pytest.raises(tw.ArgumentError, match="outside its tensor"):
            kernel(table, np.array([0, bad], np.int32))


def test_a_scatter_adds_in_order_or_writes_nothing():
    kernel = load("""
    kernel k(ids: i64[T], g: f32[T, D]) -> (inout w: f32[V, D], inout top: f32[V]) {
      w[ids[t], d] += g[t, d]
      top[ids[t]] = max(top[ids[t]], g[t, 0]) }""")
    for count in SIZES:
        ids, g, w, top = RANDOM.integers(0, 3, count), floats(count, 67), floats(3, 67), floats(3)
        expected, greatest = w.copy(), top.copy()
        np.add.at(expected, ids, g)
        np.maximum.at(greatest, ids, g[:, 0])
        kernel(ids, g, w, top)
        same(w, expected)
        same(top, greatest)
    ids[-1] = 3
    with pytest.raises(tw.ArgumentError, match="outside its tensor"):
        kernel(ids, g, w, top)
    same(w, expected)


def test_an_update_keeps_the_rest_and_reads_the_old_values():
    kernel = load("""kernel k(new: i32[D], at: index) -> (inout rows: i32[T, D]) {
      rows[1 <= t < T, d] = rows[t - 1, d]
      rows[at, d] = new[d] }""")
    rows, new = integers(7, 19), integers(19)
    expected = np.concatenate([rows[:1], rows[:-1]])
    expected[3] = new
    same(kernel(new, 3, rows), expected)
    for at in (-1, 7):
        with pytest.raises(tw.ArgumentError, match="the subscript at leaves its tensor"):
            kernel(new, at, rows)
    same(rows, expected)


def test_reshapes_and_joins():
    kernel = load("""kernel k(x: i32[A, B, C], tail: i32[N])
        -> (y: i32[A * B * C + N], z: i32[B, A * C]) {
      let flat = reshape(x, shape = [A * B * C])
      y = concat(flat, tail)
      z = reshape(x) }""")
    for a, b, c, n in [(0, 3, 2, 4), (2, 0, 3, 0), (1, 1, 1, 1), (5, 7, 13, 3)]:
        x, tail = integers(a, b, c), integers(n)
        y, z = kernel(x, tail)
        same(y, np.concatenate([x.ravel(), tail]))
        same(z, x.reshape(b, a * c))


def test_sizes_that_must_agree_are_tested():
    kernel = load("""kernel k(x: i32[W], w: i32[R], s: index) -> (y: i32[N]) {
      y[i] = sum(r) x[s * i + r] * w[r] }""")
    x, w = integers(131), integers(4)
    same(kernel(x, w, 3, N=43), np.correlate(x, w)[::3])
    assert kernel(x[:0], w, 3, N=0).size == 0
    with pytest.raises(tw.ArgumentError, match="leaves its tensor"):
        kernel(x, w, 3, N=44)


@pytest.mark.parametrize(
    "body",
    [
        "y[i, k] = sum(j < i + 1) x[(i - j) * N + k - 1]",
        "y[i, k] = sum(j < i + 2) x[(i - j) * N + k]",
        """for t < ceildiv(M, 2) {
          y[i + 2 * t, k] = x[(i + 2 * t) * N + k + 1] where i < min(2, M - 2 * t), k < N
        }""",
    ],
)
def test_a_flat_subscript_that_leaves_by_one_step_is_refused(body):
    text = f"kernel k(x: i32[M * N], like: i32[M, N]) -> (y: i32[M, N]) {{ {body} }}"
    with pytest.raises(tw.Error, match="leaves its tensor"):
        load(text)(integers(21), integers(3, 7))


def test_scans_take_linear_time_and_keep_the_order():
    kernel = load("""kernel k(x: f32[M, N]) -> (a: f32[M, N], b: f32[M, N], c: i64[M, N]) {
      a[i, j] = sum(k < j + 1) x[i, k]
      b[i, j] = minimum(k < j) x[i, k]
      c[i, j] = argmax(k < j + 1) x[i, k] }""")
    for m, n in [(0, 3), (3, 0), (1, 1), (19, 131), (1, 3_000_000)]:
        x = floats(m, n)
        a, b, c = kernel(x)
        same(a, np.cumsum(x, 1))
        same(b, np.minimum.accumulate(np.insert(x, 0, np.inf, 1), 1)[:, :-1])
        same(np.take_along_axis(x, c, 1), np.maximum.accumulate(x, 1))


def test_a_search_finds_the_first_extreme_or_nan():
    kernel = load("""kernel k(x: f32[M, N]) -> (high: i64[M], low: i64[M]) {
      high[i], low[i] = argmax(j) x[i, j], argmin(j) x[i, j] }""")
    for n in SIZES[1:]:
        x = integers(19, n).astype(np.float32)
        x[RANDOM.random(x.shape) < 0.01] = np.nan
        x[0] = -np.inf
        high, low = kernel(x)
        same(high, x.argmax(1))
        same(low, x.argmin(1))
    with pytest.raises(tw.ArgumentError, match="the range of argmax is empty"):
        kernel(floats(2, 0))


def test_ranges_and_bodies_of_the_users():
    kernel = load("""kernel k(a: i32[N, N]) -> (upper: i32[N], horner: i32[N]) {
      upper[i] = sum(i <= k < N) a[i, k]
      horner[i] = reduce(k, value = 1) 3 * value + a[i, k] }""")
    for n in SIZES:
        a = integers(n, n)
        expected = np.ones(n, np.int32)
        for column in a.T:
            expected = 3 * expected + column
        upper, horner = kernel(a)
        same(upper, np.triu(a).sum(1, np.int32))
        same(horner, expected)


def test_bits_and_truth_values():
    kernel = load("""kernel k(x: i16[N], by: i32[N], keep: bool[N])
        -> (y: i16[N], z: u64[N], b: bool[N]) {
      y[i] = (x[i] << by[i]) ^ (x[i] >> by[i])
      z[i] = u64(x[i]) | 9223372036854775808
      b[i] = keep[i] && x[i] & 1 == 1 }""")
    x = RANDOM.integers(-(2**15), 2**15, 131, np.int16)
    by, keep = RANDOM.integers(-2, 20, 131, np.int32), RANDOM.random(131) < 0.5
    y, z, b = kernel(x, by, keep)
    same(y, (x << by.astype(np.int16)) ^ (x >> by.astype(np.int16)))
    same(z, x.astype(np.uint64) | np.uint64(2**63))
    same(b, keep & (x & 1 == 1))


def test_a_loop_of_calls_is_its_steps_one_after_another():
    kernel = load("""
      function twice(x: i32) -> i32 { return x + x }
      kernel smooth(u: i32[N]) -> (v: i32[N]) {
        let p = pad(u, low = [1], high = [1], mode = edge)
        v[i] = p[i] + twice(p[i + 1]) + p[i + 2] }
      kernel k(steps: index) -> (inout u: i32[N]) { for t < steps { u = smooth(u) } }""")
    for n, steps in [(1, 3), (7, 0), (7, 1), (4201, 70)]:
        u = integers(n)
        expected = u.copy()
        for _ in range(steps):
            p = np.pad(expected, 1, "edge")
            expected = p[:-2] + 2 * p[1:-1] + p[2:]
        same(kernel(steps, u), expected)


def test_equal_layers_share_their_code_and_their_memory():
    def model(layers):
        weights = ", ".join(f"w{n}: i32[E, E]" for n in range(layers))
        lines = "\n".join(f"let x{n + 1} = layer(x{n}, w{n})" for n in range(layers))
        return f"""
          kernel layer(x: i32[T, E], w: i32[E, E]) -> (y: i32[T, E]) {{
            y[t, e] = max(sum(k) x[t, k] * w[k, e], -5) + x[t, e] }}
          kernel k(x0: i32[T, E], {weights}) -> (y: i32[T, E]) {{ {lines} y = x{layers} }}"""

    few, many = (tw.parse(model(layers)).c() for layers in (12, 48))
    assert many.count("TW_FUNCTION") == few.count("TW_FUNCTION")
    assert many.count("tw_reserve(") == few.count("tw_reserve(")
    x, weights = integers(19, 7), integers(12, 7, 7)
    found = load(model(12))(x, *weights)
    for w in weights:
        x = np.maximum(x @ w, -5) + x
    same(found, x)


def test_a_mask_leaves_out_work_and_no_result():
    text = """kernel k(s: f32[B, T, T], v: f32[B, T, 16]) -> (y: f32[B, T, 16]) {
      let p[b, t, u] = select(u <= t, s[b, t, u], 0)
      y[b, t, d] = sum(u) p[b, t, u] * v[b, u, d] }"""
    assert "trim(" in tw.parse(text, reassociate=True).schedule()
    s, v = integers(2, 301, 301).astype(np.float32), integers(2, 301, 16).astype(np.float32)
    same(load(text, reassociate=True)(s, v), np.tril(s) @ v)
    v[:, -1] = np.inf
    assert np.isnan(load(text)(s, v)[:, 0]).all()


def test_a_select_around_a_reduction_rules_out_its_indices():
    kernel = load("""kernel k(table: i32[V, D], ids: i64[T]) -> (y: i32[T]) {
      y[t] = select(ids[t] >= 0, sum(d) table[ids[t], d], 7) }""")
    for count in SIZES:
        table, ids = integers(5, 9), RANDOM.integers(-1, 5, count)
        same(kernel(table, ids), np.where(ids < 0, 7, table[ids].sum(1, np.int32)))


def test_a_test_on_a_remainder_guards_a_read():
    kernel = load("""kernel k(x: i32[2 * N]) -> (y: i32[2 * N]) {
      y[i] = select(i % 2 == 0, -x[i + 1], x[i - 1]) }""")
    for count in SIZES:
        x = integers(2 * count)
        same(kernel(x), np.stack([-x[1::2], x[::2]], 1).ravel())


def test_a_band_is_clipped_at_both_ends():
    kernel = load("""kernel k(x: i32[N]) -> (total: i32[N], best: i64[N]) {
      total[j], best[j] = sum(max(j - 2, 0) <= k < min(j + 4, N)) x[k],
                          argmax(max(j - 2, 0) <= k < j + 1) x[k] }""")
    for count in SIZES:
        x, starts = integers(count), [max(j - 2, 0) for j in range(count)]
        total, best = kernel(x)
        assert list(total) == [x[start : j + 4].sum() for j, start in enumerate(starts)]
        assert list(best) == [start + x[start : j + 1].argmax() for j, start in enumerate(starts)]


def test_targets_that_repeat_each_pass_their_element_on():
    kernel = load("""kernel k(x: i32[N]) -> (inout y: i32[M], inout seen: i32[M]) {
      y[i / 2], seen[i / 2] = y[i / 2] + x[i], seen[i / 2] + 1 }""")
    x, y, seen = integers(14), np.zeros(7, np.int32), np.zeros(7, np.int32)
    kernel(x, y, seen)
    same(y, x[::2] + x[1::2])
    same(seen, np.full(7, 2, np.int32))


def test_a_long_chain_of_lets_stays_small():
    rounds = "\n".join(f"let a{n + 1} = (a{n} ^ (a{n} >> 7)) * 40503 + a{n}" for n in range(30))
    kernel = load(f"""function mixed(a0: u32) -> u32 {{ {rounds} return a30 }}
      kernel k(x: u32[N]) -> (y: u32[N]) {{ y[i] = mixed(x[i]) }}""")
    x = expected = integers(131).astype(np.uint32)
    for _ in range(30):
        expected = (expected ^ (expected >> 7)) * np.uint32(40503) + expected
    same(kernel(x), expected)


def test_where_repeats_an_update_in_its_order():
    kernel = load("""kernel k(x: i32[M, N]) -> (inout y: i32[M + N]) {
      y[i + j] = 3 * y[i + j] - x[i, j] where j < N, i < M }""")
    for rows, columns in zip(SIZES, SIZES[::-1], strict=True):
        x, y = integers(rows, columns), integers(rows + columns)
        expected = y.copy()
        for j in range(columns):
            expected[j : j + rows] = 3 * expected[j : j + rows] - x[:, j]
        same(kernel(x, y), expected)


def test_an_assertion_ends_the_call():
    kernel = load("""kernel k(x: f32[N]) -> (y: f32[N]) {
      assert (N - 3) / 2 >= 0 else "too short"
      assert x[i] != 0 where 1 <= i < N
      y[i] = select(x[i] == 0, nan, x[i]) }""")
    same(kernel(np.arange(3, dtype=np.float32)), np.array([np.nan, 1, 2], np.float32))
    with pytest.raises(tw.ArgumentError, match="too short"):
        kernel(floats(2))
    with pytest.raises(tw.ArgumentError, match="assertion"):
        kernel(np.zeros(3, np.float32))


def test_a_name_for_literals_keeps_the_choice_that_it_made():
    kernel = load("""kernel k() -> (inout y: f32[N], z: f32[N]) {
      let s = select(y[0] > 0, 0.5, 2)
      y[i] = -y[i]
      z[i] = f32(s)
    }""")
    assert kernel(np.ones(2, np.float32))[1].tolist() == [0.5, 0.5]


def test_a_name_that_reads_a_tensor_is_not_converted_in_silence():
    with pytest.raises(tw.Error, match="this is i64, where f32 is needed"):
        load("""kernel k(x: f32[N]) -> (y: f32[N]) {
          let share = (sum(k) select(x[k] > 0, 1, 0)) / 5
          y[i] = share
        }""")


@pytest.mark.parametrize("n", SIZES)
def test_a_loop_may_hand_on_two_scalars(n):
    kernel = load("""kernel k(x: i32[N]) -> (last: i32[], total: i32[]) {
      for n < N {
        last[] = total[] + x[n]
        total[] = total[] + x[n]
      }
    }""")
    x = integers(n)
    assert [own.item() for own in kernel(x)] == [x.sum(), x.sum()]


@pytest.mark.parametrize("n", SIZES)
def test_a_select_on_the_counter_keeps_a_read_inside(n):
    kernel = load("""kernel k(x: i32[M], like: i32[N]) -> (y: i32[N]) {
      for i < N { y[i] = select(i + 1 < N, x[i + 1], 0) }
    }""")
    x = integers(n)
    same(kernel(x, x), np.append(x, np.int32(0))[1:])
    if n > 1:
        with pytest.raises(tw.Error, match="leaves its tensor"):
            kernel(x[1:], x)


@pytest.mark.parametrize("n", SIZES)
def test_each_pivot_sees_the_values_from_before_its_step(n):
    kernel = load("""kernel k() -> (inout d: i32[N, N], inout a: i32[N, N]) {
      for k < N {
        d[i, j] = min(d[i, j], d[i, k] + d[k, j])
        a[k + 1 <= i < N, k + 1 <= j < N] = a[i, j] - a[i, k] * a[k, j]
      }
    }""")
    d, a = integers(n, n), integers(n, n)
    found = kernel(d.copy(), a.copy())
    for k in range(n):
        d = np.minimum(d, d[:, k, None] + d[k])
        a[k + 1 :, k + 1 :] -= np.outer(a[k + 1 :, k], a[k, k + 1 :])
    same(found[0], d)
    same(found[1], a)


@pytest.mark.parametrize("n", SIZES)
def test_a_bag_adds_up_the_rows_that_it_picks(n):
    kernel = load("""kernel k(table: i32[V, D], ids: i64[B, L]) -> (y: i32[B, D]) {
      y[b, d] = sum(l) table[ids[b, l], d]
    }""")
    table, ids = integers(11, n), RANDOM.integers(0, 11, (5, n))
    same(kernel(table, ids), table[ids].sum(1, np.int32))


def test_a_scatter_selects_by_the_values_from_before():
    kernel = load("""kernel k(t: i32[V], ids: i32[N], to: i32[N]) -> (inout y: i32[N]) {
      y[to[i]] = select(y[i] > 0, t[ids[i]], 0)
    }""")
    t, ids, to, y = (np.array(own, np.int32) for own in ([7], [0, 99], [1, 0], [1, -1]))
    assert kernel(t, ids, to, y).tolist() == [0, 7]


def test_a_long_value_is_not_read_for_an_empty_loop():
    terms = " + ".join(["x[at]"] * 160)
    kernel = load(f"""kernel k(x: f32[N], z: f32[M], at: index) -> (y: f32[M]) {{
      y[i] = max(z[i], {terms})
    }}""")
    assert kernel(floats(1), floats(0), 10**11).size == 0
    assert kernel(np.ones(1, np.float32), np.zeros(3, np.float32), 0).tolist() == [160] * 3


def test_an_index_is_tested_whatever_the_running_element_selects():
    kernel = load("""kernel k(js: i64[T], table: f32[V]) -> (inout y: f32[1]) {
      y[0] = select(y[0] > 0, table[js[t]], 1) where t < T
    }""")
    table = np.array([5, 6], np.float32)
    assert kernel(np.array([0, 1]), table, np.zeros(1, np.float32)).tolist() == [6]
    with pytest.raises(tw.Error, match="outside"):
        kernel(np.array([0, 10**6]), table, np.zeros(1, np.float32))


def test_a_select_rules_out_the_indices_of_a_sum_in_a_subscript():
    kernel = load("""kernel k(a: f32[V], c: f32[M], d: i64[V], e: i64[M, K]) -> (y: f32[M]) {
      y[i] = select(c[i] > 0, a[sum(k) d[e[i, k]]], 0)
    }""")
    a, c = np.array([5, 6], np.float32), np.array([1, -1], np.float32)
    assert kernel(a, c, np.array([0, 1]), np.array([[0, 1], [0, 99]])).tolist() == [6, 0]


def test_iterators_of_a_sum_are_integers_and_unwritten_ones_leave_their_names_free():
    kernel = load("""kernel k(x: f32[N]) -> (y: f32[N], z: f32[]) {
      y = x
      let d0 = 2.5
      z[] = d0 * f32(sum(k < N) k)
    }""")
    assert kernel(floats(4))[1] == 15


def test_a_masked_term_replaces_a_nan_in_a_maximum_that_forgets_it():
    kernel = load("""kernel k(s: f32[T, T]) -> (top: f32[T]) {
      top[t] = reduce(u, value = -inf) max(value, select(u <= t, s[t, u], -inf))
    }""")
    s = floats(256, 256)
    np.fill_diagonal(s, np.nan)
    assert np.flatnonzero(np.isnan(kernel(s))).tolist() == [255]


def test_a_constant_row_may_lie_past_two_gibibytes():
    kernel = load("kernel k(x: u8[50000, 50000]) -> (y: u8[50000]) { y[j] = x[49999, j] }")
    x = np.zeros((50000, 50000), np.uint8)  # Only the pages that are touched take memory.
    x[-1, 3] = 7
    assert kernel(x)[3] == 7


def test_a_sum_may_read_other_elements_of_its_target():
    history = load("""kernel k() -> (inout u: f32[T + 1, N + 2]) {
      for t < T { u[t + 1, 1 <= i < N + 1] = sum(r < 3) u[t, i - 1 + r] }
    }""")
    u = np.zeros((3, 5), np.float32)
    u[0] = 1
    history(u)
    assert u.tolist() == [[1, 1, 1, 1, 1], [0, 3, 3, 3, 0], [0, 6, 9, 6, 0]]
    halves = load("""kernel k(x: f32[N]) -> (y: f32[2 * N]) {
      y[i] = 1
      y[0 <= i < N] = sum(k < N) y[k + N] * x[i]
      y[N <= i < 2 * N] = x[i - N]
    }""")
    assert halves(np.float32([1, 2, 3, 4])).tolist() == [4, 8, 12, 16, 1, 2, 3, 4]


def test_a_guarded_read_with_a_stride_needs_just_the_elements_that_it_takes():
    kernel = load("""kernel k(x: f32[M]) -> (inout y: f32[N]) {
      for n < N { y[n] = select(3 * n < N, x[3 * n], -1) }
    }""")
    for m, n in np.ndindex(9, 9):
        x, y = np.arange(m, dtype=np.float32), np.zeros(n, np.float32)
        expected = [3 * at if 3 * at < n else -1 for at in range(n)]
        if max(expected, default=-1) < m:
            kernel(x, y)
            assert y.tolist() == expected
        else:
            with pytest.raises(tw.Error):
                kernel(x, y)
