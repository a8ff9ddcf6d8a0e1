"""`archsim build`, with stand-ins for the two tools. `.ci/run` builds a real bitstream."""

import json
import runpy
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

import archsim
from archsim.bitstream import flow, send
from archsim.schema.result import Resources

TINY = ["-p", "icebreaker", *(f"--set=algorithm.{key}" for key in ("dim=64", "epochs=0", "features=3", "fold_bits=3"))]
ROUTED = Resources(lut=1234, lutram=0, ff=567, dsp=0, bram36=2)


@pytest.fixture
def tools(monkeypatch):
    state = SimpleNamespace(fmax_mhz=41.26)
    monkeypatch.setattr(flow, "require", lambda _: None)
    monkeypatch.setattr(flow, "synthesize", lambda *_: None)
    monkeypatch.setattr(flow, "route", lambda *_: flow.Routed(ROUTED, state.fmax_mhz, [], b"bits", "Info: log"))
    return state


def test_the_folder_and_its_reports(cli, tools, tmp_path):
    built = json.loads(cli("build", *TINY, "--name", "mine", "-o", tmp_path, "--json").out)
    assert sorted(built["files"]) == sorted(path.name for path in tmp_path.glob("[!.]*"))
    assert (built["clock_mhz"], built["timing_met"], built["resources"]["lut"]) == (12, True, 1234)
    assert built["model_resources"]["lut"] > built["run"]["phases"]["inference"]["resources"]["lut"]
    assert (tmp_path / "mine.bin").read_bytes() == b"bits"
    assert "module mine_board" in (tmp_path / "mine.v").read_text()
    assert "module archsim" not in (tmp_path / "mine.v").read_text()
    assert "No board has run" in (tmp_path / "README.md").read_text()
    rpt, page, table = (archsim.report(tmp_path, format=kind) for kind in ("rpt", "md", "csv"))
    assert all(text in rpt for text in ("Routed; timing met", "1234", "41.3"))
    assert all(text in page for text in ("Placed and routed by nextpnr", "1,234"))
    assert '"routed, with the UART",1234' in table


def test_a_missed_clock_is_a_failed_check_and_its_files_are_kept(cli, tools, tmp_path):
    tools.fmax_mhz = 11
    ran = cli("build", *TINY, "-o", tmp_path)
    assert (ran.status, "DOES NOT MEET" in ran.out, "no board has run" in ran.err) == (1, True, True)
    assert "does not meet that clock" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "kc705"], "archsim rtl"),
        (["-p", "gtx1080"], "gtx1080"),
        ([*TINY, "--name", "a b"], "no identifier"),
        ([*TINY, "--check", "-1"], "number of rows"),
        ([*TINY, "--set", "hardware.clock_mhz=100"], "can be relied on to reach"),
        ([*TINY, "--set", "platform.budget.lut=300"], "logic cells"),
        ([*TINY, "--set", 'platform.board.rx_pin="6\\nset_io x"'], "rx_pin"),
    ],
)
def test_what_cannot_be_built_is_refused_and_leaves_nothing(cli, tools, tmp_path, arguments, message):
    ran = cli("build", *arguments, "-o", tmp_path / "out")
    assert (ran.status, message in ran.err.splitlines()[-1]) == (2, True)
    assert not (tmp_path / "out").exists()


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    cli("build", *TINY, "-o", tmp_path).refused(".[build]")


def test_the_script_sends_each_row_and_prints_class_names(cli, tools, tmp_path, monkeypatch, capsys):
    assert cli("build", *TINY, "-o", tmp_path).status == 0
    host, sent, replies = (
        SimpleNamespace(**runpy.run_path(str(tmp_path / "host.py"))),
        [],
        [b"\x07\x01", b"\x03\x00", b""],
    )
    port = SimpleNamespace(write=sent.append, read=lambda _: replies.pop(0), flush=list, reset_input_buffer=list)
    port.send_break = lambda: sent.append("break")
    monkeypatch.setitem(sys.modules, "host", host)
    monkeypatch.setitem(sys.modules, "serial", SimpleNamespace(Serial=lambda *_, **__: nullcontext(port)))
    (tmp_path / "rows.csv").write_text("".join(",".join([value] * 64) + "\n" for value in ("0", "16", "3")))
    with pytest.raises(ValueError, match="did not answer"):
        send.main(["PORT", str(tmp_path / "rows.csv"), "--load", str(tmp_path / "model.bin")])
    assert capsys.readouterr().out.split() == ["7", "3"]
    assert sent[:4] == ["break", (tmp_path / "model.bin").read_bytes(), b"Q\0\0\0", b"Q\xff\xff\xff"]
