"""Times tensor programs and GPT-2 against PyTorch and ONNX Runtime, which must agree."""

import argparse
import os
import re
import statistics
import warnings

# Idle threads must stop spinning before the next contender starts.
os.environ["KMP_BLOCKTIME"] = "2"
os.environ["OMP_NUM_THREADS"] = "2"

import numpy as np
import torch

from ..libraries.timing import ratio, repeated, seconds_by_round
from . import gpt2
from .cases import CASES, Contenders


def measure(name: str, contenders: Contenders, rounds: int) -> float:
    """Prints one row, and returns the faster peer's time over Tilewright's."""
    ours, *others = (np.asarray(work()) for work in contenders.values())
    for theirs in others:
        tolerance = 1e-4 * np.abs(theirs).max() if theirs.dtype.kind == "f" else 0
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=name)
    times = seconds_by_round({own: repeated(work) for own, work in contenders.items()}, rounds)
    gain = min(ratio(times[peer], times["Tilewright"]) for peer in times if peer != "Tilewright")
    cells = ", ".join(f"{own} {1e3 * statistics.median(times[own]):.3g} ms" for own in times)
    print(f"{name:24}{gain:5.2f}   {cells}", flush=True)
    return gain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="picks cases by their names")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    picked = [case for case in CASES if re.search(options.pattern, case.__name__)]
    gains = [measure(case.__name__, case(), options.rounds) for case in picked]
    if gains:
        print(f"{'geometric mean':24}{statistics.geometric_mean(gains):5.2f}")
    if re.search(options.pattern, "gpt2"):
        for name, contenders in gpt2.cases(options.model).items():
            measure(name, contenders, options.rounds)


main()
