"""Runs the command `samebits diff`."""

from pathlib import Path

import pytest

from samebits._tools import cli


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    """Takes paths or contents, and gives the status and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*files):
        names = []
        for name, file in zip(("one", "two"), files, strict=True):
            names.append(name if isinstance(file, bytes) else str(file))
            if isinstance(file, bytes):
                Path(name).write_bytes(file)
        status = cli.main(["diff", *names])
        out, err = capsys.readouterr()
        assert not (out if status >= 2 else err)
        return status, out + err

    return run
