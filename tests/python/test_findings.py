"""Faulty kernels raise, and leave the device as good as new."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import tilehost


@pytest.fixture(autouse=True, params=[1, 3])
def threads_and_aftermath(request, pto):
    with tilehost.options(threads=request.param):
        yield
        x = np.ones((60, 64), np.float32)
        pto.scale[60](x, x, 2, True)
        pto.stall[4](np.ones(1, np.int32), 1)
        assert (x == 2).all()


@pytest.fixture
def line_of(fixtures):
    lines = (fixtures / "pto_kernels.cpp").read_text().splitlines()
    return lambda comment: 1 + [comment in line for line in lines].index(True)


def only_finding(call, *arguments):
    with pytest.raises(tilehost.CheckError) as raised:
        call(*arguments)
    (finding,) = raised.value.findings
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(finding)
    return finding


def test_a_race_raises_every_time(pto, line_of):
    x = np.ones((4, 64), np.float32)
    for _ in range(2):
        race = only_finding(pto.scale[4], x, x, 1, False)
        assert (race.kind, race.line) == ("race", line_of("The product."))
        assert race.notes[0].line == line_of("The load.")
        assert [frame.function for frame in race.stack][-1] == "scale"
        assert f"pto_kernels.cpp:{race.line}: error: TMULS" in str(race)
    with tilehost.options(check=False):
        pto.scale[4](x, x, 2, False)
    assert (x == 2).all()


@pytest.mark.parametrize("check", [True, False])
def test_an_array_is_the_bound(pto, check):
    x, y = np.ones(128, np.float32), np.zeros(128, np.float32)
    with tilehost.options(check=check):
        finding = only_finding(pto.scale[2], y[:127], x, 1, True)
    assert finding.kind == "out-of-bounds"
    assert "[256, 512) of a 508-byte" in finding.message
    assert finding.notes == ()
    assert not y[64:].any()


def test_arrays_start_each_call_initialized(pto):
    x = np.zeros(64, np.float32)
    for _ in range(2):
        pto.scale[1](x, x, 1, True)
        pto.store_unwritten[1](x)
        x[0] = 5
        pto.increment[1](x)
        assert x[0] == 6


def test_a_warning_does_not_raise(pto):
    with pytest.warns(tilehost.CheckWarning) as caught:
        pto.leave_flag_set[1]()
    assert caught[0].message.finding.kind == "flag"
    assert caught[0].filename == __file__


def test_faults_that_stop_the_run(pto):
    word = np.zeros(1, np.int32)
    for _ in range(3):
        assert only_finding(pto.wait_for_flag[3]).kind == "deadlock"
        assert "division" in only_finding(pto.divide[1], np.int32([1, 0])).message
        assert "aborted" in only_finding(pto.give_up[2]).message
        assert only_finding(pto.divide[1], None).kind == "out-of-bounds"
        assert only_finding(pto.stall[6], word, 3).kind == "out-of-bounds"
        assert "0 blocks" in only_finding(pto.scale_twice, None, 0, 1, None).message


@pytest.mark.parametrize("how", [0, 1, 2], ids=["loop", "poll", "instructions"])
def test_a_spinning_kernel_can_be_stopped(pto, press_ctrl_c, how):
    word = np.zeros(1, np.int32)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c()
        pto.stall[6](word, how)
    with tilehost.options(timeout=0.1):
        assert "has not finished" in only_finding(pto.stall[6], word, how).message


def test_suppressions_and_halting(fixtures, tmp_path):
    (tmp_path / "known").write_text("race:scale_row*\n")
    script = (
        "import numpy, sys, tilehost; x = numpy.ones(64, 'f');"
        "tilehost.compile(sys.argv[1]).scale[1](x, x, 2, False); print(x[0])"
    )
    command = [sys.executable, "-c", script, fixtures / "pto_kernels.cpp"]
    environment = os.environ | {"TILEHOST_SUPPRESSIONS": str(tmp_path / "known")}
    assert subprocess.check_output(command, env=environment) == b"2.0\n"
    environment = os.environ | {"TILEHOST_HALT_ON_ERROR": "1"}
    hook = "import sys; sys.excepthook = lambda kind, *_: print(kind.__name__, x[0]);"
    command[2] = hook + script
    halted = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert (halted.returncode, halted.stdout) == (1, b"CheckError 1.0\n")
