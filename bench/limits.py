"""How the time of `tilewright compile` grows with its input, and how soon a limit stops it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PROGRAM = Path(__file__).parents[1] / "build/bin/tilewright"
LOOPS = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)"
CXX = "// C++\n"
LAYER = """%p$ = linalg.matmul ins(%t$, %t0 : T, T) outs(%t$ : T) -> T
%t@ = math.tanh %p$ : T
"""
KERNEL = "kernel k$(a: f32[M, N]) -> (y: f32[M, N]) {\n"


def repeated(pattern: str, count: int) -> str:
    """`$` stands for the number of the copy, and `@` for the next one."""
    return "".join(pattern.replace("$", str(n)).replace("@", str(n + 1)) for n in range(count))


def function(body: str) -> str:
    return f"void f$(int n, double A[n][n], double B[n][n], double C[n][n]) {{\n{body}}}\n"


def marked(body: str) -> str:
    return f"#pragma scop\n{body}#pragma endscop\n"


def region(body: str) -> str:
    return repeated(function(marked(body)), 1)


def product() -> str:
    return LOOPS + " for (int k = $; k < n; k++) C[i][j] += A[i][k] * B[k][j];\n"


def chain(count: int) -> str:
    stages = repeated("let t@: f32[M, N]\nt@[i, j] = t$[i, j] * 2\n", count)
    return repeated(KERNEL, 1) + f"let t0 = pad(a)\n{stages}y[i, j] = t{count}[i, j]\n}}\n"


def temporaries(count: int) -> str:
    steps = repeated("double t@ = t$ * B[i][j] + @;\n", count)
    return region(f"{LOOPS} {{\ndouble t0 = A[j][i];\n{steps}C[i][j] = t{count};\n}}\n")


def scheduled(steps: str) -> str:
    return repeated(KERNEL, 1) + f"y[i, j] = a[i, j]\n}}\nschedule k0 {{\n{steps}}}\n"


def instantiations(count: int) -> str:
    template = f"template <int K> void f(int n, double *a) {{ {LOOPS} a[j * n + i] *= K; }}\n"
    return CXX + template + repeated("template void f<@>(int, double *);\n", count)


def doubling(first: str, level: str, value: str) -> str:
    """Each of 30 levels of C++ uses the one before twice."""
    nest = f"template <class T> void f(int n, double *a) {{ {LOOPS} a[j * n + i] = {value}; }}\n"
    return CXX + first + repeated(level, 30) + nest


def mlir(ops: str, count: int, kind: str = "tensor<?x?xf32>") -> str:
    """`ops` makes %t@ from %t$, and T stands for their type."""
    body = repeated(ops, count)
    return f"func.func @f(%t0: T) -> T {{\n{body}return %t{count} : T\n}}\n".replace("T", kind)


GROWTH: dict[str, tuple[int, Callable[[int], str]]] = {
    "Functions with a product": (20, lambda count: repeated(function(product()), count)),
    "Regions in one function": (
        20,
        lambda count: repeated(function(repeated(marked(product()), count)), 1),
    ),
    "Products in one region": (4, lambda count: region(repeated(product(), count))),
    "Statements in one loop, through temporaries": (24, temporaries),
    "Statements in one loop, on one element": (
        4,
        lambda count: region(f"{LOOPS} {{\n{repeated('A[i][j] *= B[j][i] + $;', count)}}}\n"),
    ),
    "Kernels": (200, lambda count: repeated(KERNEL + "y[i, j] = a[i, j] + $\n}\n", count)),
    "Equations in one kernel": (12, chain),
    "Instantiations of a C++ template": (30, instantiations),
    "Element-wise MLIR ops": (300, lambda count: mlir("%t@ = arith.mulf %t$, %t0 : T\n", count)),
    "Layers in MLIR": (100, lambda count: mlir(LAYER, count)),
}

PAST_LIMITS = {
    "A file of 17 MiB": "\n" * (17 << 20),
    "Loops 200 deep": region(repeated("for (int i$ = 0; i$ < n; i$++)\n", 200) + "A[i0][i1]++;\n"),
    "50,000 parentheses": region(f"{LOOPS} A[i][j] = {'(' * 50_000}1{')' * 50_000};\n"),
    "2,500 statements": region(f"{LOOPS} {{\n{repeated('A[i][j] += B[j][i];', 2500)}}}\n"),
    "250 statements on one element": region(
        f"{LOOPS} {{\n{repeated('A[i][j] *= B[j][i] + $;', 250)}}}\n"
    ),
    "Subscripts and guards full of `/` and `%`": region(
        LOOPS
        + " for (int k = 0; k < n; k++) {\n"
        + repeated(
            "if ((i * @ + j * 7 + k) % 1$ < 5)\n"
            "A[(i * @ + k) / 7][(j + k * 3) % 13] += A[(j * 5 + i) / 3][(k + $ * i) % 17];\n",
            12,
        )
        + "}\n"
    ),
    "A tensor of rank 100": f"kernel k(a: f32[{'2, ' * 99}2]) -> (y: f32[2]) {{ y[i] = 0 }}\n",
    "3,000 levels of tiles": scheduled("tile(y, i = 5)\n" * 3000),
    "4¹² loop nests": scheduled("tile(y, i = multisize(5), j = multisize(7))\n" * 12),
    "C++ templates 5,000 deep": CXX
    + "template <int K> struct S : S<K - 1> {}; template <> struct S<0> {}; S<5000> s;\n",
    "C++ calls that double 30 times": doubling(
        "inline double f0(double x) { return x * x; }\n",
        "inline double f@(double x) { return f$(f$(x)); }\n",
        "f30(i)",
    )
    + "template void f<int>(int, double *);\n",
    "A C++ type that doubles 30 times": doubling(
        "template <class, class> struct P {}; using T0 = int;\n", "using T@ = P<T$, T$>;\n", "i"
    )
    + "template void f<T30>(int, double *);\n",
    "10,000 MLIR ops on tensors": mlir(LAYER, 5000),
    "250,000 MLIR ops on scalars": mlir("%t@ = arith.mulf %t$, %t0 : T\n", 250_000, "f32"),
    "MLIR calls that double 30 times": "func.func private @f0(%x: f32) -> f32 { return %x : f32 }\n"
    + "".join(
        f"func.func {'private' * (n < 30)} @f{n}(%x: f32) -> f32 {{\n"
        f"%y = call @f{n - 1}(%x) : (f32) -> f32\n%z = call @f{n - 1}(%y) : (f32) -> f32\n"
        "return %z : f32 }\n"
        for n in range(1, 31)
    ),
    "MLIR regions 50,000 deep": "func.func @f() {\n"
    + "scf.execute_region {\n" * 50_000
    + "scf.yield }\n" * 50_000
    + "return }\n",
    "An MLIR constant of 2⁴⁴ elements": mlir(
        "%c = arith.constant dense<1.0> : T\n%t@ = arith.addf %c, %t$ : T\n",
        1,
        "tensor<4194304x4194304xf32>",
    ),
}


def compile_text(text: str) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the first message."""
    suffix = ".cpp" if text.startswith(CXX) else ""
    with (
        tempfile.NamedTemporaryFile("w", suffix=suffix) as source,
        tempfile.TemporaryFile("w+") as messages,
    ):
        source.write(text)
        source.flush()
        start = time.perf_counter()
        child = subprocess.Popen(
            [PROGRAM, "compile", source.name], stdout=subprocess.DEVNULL, stderr=messages
        )
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
        messages.seek(0)
        return seconds, usage.ru_maxrss / 1000, messages.readline().strip().split(": ")[-1]


print("| Input | Count | Seconds | Ten times as many | Ratio |\n|---|--:|--:|--:|--:|")
for label, (count, text_for) in GROWTH.items():
    few = min(compile_text(text_for(count))[0] for _ in range(3))
    many, _, message = compile_text(text_for(10 * count))
    print(f"| {label} | {count} | {few:.2f} | {many:.2f} | {many / few:.0f} | {message}".strip())

print("\n| Input | Seconds | MB | Answer |\n|---|--:|--:|---|")
for label, text in PAST_LIMITS.items():
    seconds, megabytes, message = compile_text(text)
    print(f"| {label} | {seconds:.1f} | {megabytes:.0f} | {message} |", flush=True)
