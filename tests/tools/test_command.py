"""What all commands share, and `samebits info`."""

import samebits as sb
from samebits import _config, _cpu
from samebits._tools import cli


def test_ctrl_c_ends_any_command_with_one_line(monkeypatch, capsys):
    def stop(options):
        raise KeyboardInterrupt

    monkeypatch.setattr("samebits._tools.commands.diff.run", stop)
    assert cli.main(["diff", "a.npy", "b.npy"]) == 3
    assert capsys.readouterr().err == "samebits: interrupted\n"


def test_info(capsys, monkeypatch, tmp_path):
    (tmp_path / "flags.txt").write_text(" -O3  -g\n")
    monkeypatch.setattr(_config, "installed", lambda name: tmp_path / name)
    assert cli.main(["info"]) == 0
    output = capsys.readouterr().out
    assert sb.__version__ in output
    assert ", ".join(_cpu.available_isas()) in output
    assert " -O3 -g\n" in output
