# Each file here runs the commands in its RUN lines, and FileCheck compares what they print.
# `config` and `lit_config` come from lit.
# ruff: noqa: F821
import os

import lit.formats

config.name = "Tilewright"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".mlir", ".test", ".tw"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join([lit_config.params["tools"], os.environ["PATH"]])

# A named target has the same caches on every machine.
program = '"' + lit_config.params["program"] + '"'
config.substitutions += [
    ("%compile", f"{program} compile --target x86-64-v3"),
    ("%explain", f"{program} explain --target x86-64-v3"),
    ("%tilewright", program),
    ("%root", '"' + os.path.dirname(os.path.dirname(config.test_source_root)) + '"'),
]
