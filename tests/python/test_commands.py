"""What a wheel installs besides the package."""

import subprocess
import sys
from pathlib import Path

import tilehost

COMMANDS = Path(sys.executable).parent
EXAMPLES = Path(__file__).parents[2] / "examples"
TOOLKIT = Path(tilehost.__file__).parent / "lib/tilehost/ascend"


def output(*command):
    return subprocess.check_output(command, text=True)


def test_both_commands_run():
    for name in ("tilehost", "tilehost-c++"):
        version = output(COMMANDS / name, "--version")
        assert version.startswith(f"{name} {tilehost.__version__}\n")
    example = EXAMPLES / "ascendc_add_bias.asc"
    assert output(COMMANDS / "tilehost", "run", example).endswith(" 0 wrong\n")


def test_the_toolkit_works_without_links(tmp_path):
    source, program = tmp_path / "host.cpp", tmp_path / "host"
    source.write_text("#include <acl/acl.h>\nint main() { return aclInit(nullptr); }")
    output("g++", "-fsyntax-only", f"-I{TOOLKIT}/include", source)
    output(TOOLKIT / "bin/bisheng", source, "-lascendcl", "-o", program)
    assert output(program) == ""
