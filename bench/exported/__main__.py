"""Times whole models against ONNX Runtime and IREE, which must agree with Tilewright."""

import argparse
import ctypes
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Idle threads must stop spinning before the next contender starts.
os.environ["KMP_BLOCKTIME"] = "2"
os.environ["OMP_NUM_THREADS"] = "2"

import numpy as np
import onnxruntime

from ..libraries.timing import ratio, repeated, seconds_by_round
from .models import NAMES, exported, inputs_for

ROOT = Path(__file__).resolve().parents[2]
Work = Callable[[], Any]


def run_timed(*command: object) -> str:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True)
    return f"{time.perf_counter() - start:.1f} s"


def in_tilewright(mlir: Path, inputs: list[Any], like: Any) -> Work:
    code, library, weights = (mlir.with_suffix(own) for own in (".c", ".so", ".weights"))
    program = ROOT / "build/bin/tilewright"
    to_c = run_timed(program, "compile", mlir, "--reassociate", "--approximate", "-o", code)
    flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
    built = run_timed("gcc", *flags, code, "-o", library, "-lm")
    text = code.read_text()
    name = re.findall(r"(\w+)_load_weights", text)[0]
    loaded = ctypes.CDLL(str(library))
    load, measure = loaded[f"{name}_load_weights"], loaded[f"{name}_workspace_size"]
    load.restype, measure.restype = ctypes.c_void_p, ctypes.c_size_t
    result, workspace = np.empty_like(like), np.empty(measure(), np.uint8)
    addresses = [load(bytes(weights), None), *(own.ctypes.data for own in (*inputs, result))]
    arguments = [ctypes.c_void_p(own) for own in (*addresses, workspace.ctypes.data)]
    print(
        f"{mlir.name}: to C in {to_c}; built in {built}; {len(text.splitlines())} lines, "
        f"{weights.stat().st_size >> 20} MiB of weights, {workspace.size >> 20} MiB of workspace"
    )
    call = loaded[f"{name}_with_workspace"]

    def work() -> Any:
        if status := call(*arguments, ctypes.c_size_t(workspace.size)):
            sys.exit(f"{name} gave status {status}")
        return result

    return work


def in_iree(mlir: Path, inputs: list[Any]) -> Work:
    import iree.runtime as runtime

    built = mlir.with_suffix(".vmfb")
    flags = [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=host",
        "--iree-opt-level=O3",
        "--iree-opt-data-tiling",
        "--iree-llvmcpu-stack-allocation-limit=1048576",
    ]
    if not built.exists():
        run_timed(Path(sys.executable).parent / "iree-compile", mlir, *flags, "-o", built)
    # Its threads need room for what the flag above lets it put on their stacks.
    runtime.flags.parse_flags("--task_worker_stack_size=4194304")
    module = runtime.load_vm_flatbuffer_file(str(built), driver="local-task")
    function = module[next(own for own in module.vm_module.function_names if "$" not in own)]
    return lambda: function(*inputs).to_host()


def measure(name: str, options: argparse.Namespace) -> None:
    model, mlir = exported(name, options.folder)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 2
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model, settings)
    feed = inputs_for(session)
    inputs = list(feed.values())
    contenders: dict[str, Work] = {"ONNX Runtime": lambda: session.run(None, feed)[0]}
    expected = contenders["ONNX Runtime"]()
    contenders["Tilewright"] = in_tilewright(mlir, inputs, expected)
    if options.iree:
        contenders["IREE"] = in_iree(mlir, inputs)
    for own, work in contenders.items():
        tolerance = 1e-4 * np.abs(expected).max()
        np.testing.assert_allclose(work(), expected, rtol=0, atol=tolerance, err_msg=own)
    times = seconds_by_round(
        {own: repeated(work) for own, work in contenders.items()}, options.rounds
    )
    for own, seconds in times.items():
        gain = ratio(seconds, times["Tilewright"])
        print(f"  {own:14}{1e3 * statistics.median(seconds):8.1f} ms{gain:7.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the exported models between runs")
    parser.add_argument("pattern", nargs="?", default="", help="picks models by their names")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--iree", action="store_true", help="also compile and time with IREE")
    options = parser.parse_args()
    options.folder = options.folder.resolve()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in NAMES:
        if re.search(options.pattern, name):
            measure(name, options)


main()
