import os
from unittest import mock

import pytest

import linreg
from linreg.app import launcher


@pytest.fixture
def launch(monkeypatch):
    """Returns what `linreg` would pass to `streamlit`."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["linreg", *arguments])
        with mock.patch("streamlit.web.cli.main") as streamlit:
            launcher.main()
        return streamlit.call_args.args[0]

    with mock.patch.dict(os.environ):
        os.environ.pop("STREAMLIT_SERVER_ADDRESS", None)
        yield run


def test_it_listens_on_loopback_unless_told_otherwise(launch):
    assert launch()[2:] == ["--server.address=127.0.0.1"]
    assert launch("--host", "127.0.0.2", "--port", "9")[2:] == [
        "--server.address=127.0.0.2",
        "--server.port=9",
    ]


def test_streamlit_options_pass_through_beside_a_file(launch):
    path = linreg.sample_path("fifty-houses")
    assert launch("--server.headless", "true", str(path))[-1] == "--server.headless=true"
    assert os.environ["LINREG_FILE"] == str(path.resolve())


def test_a_bad_file_stops_it_before_it_starts(launch, capsys):
    with pytest.raises(SystemExit):
        launch("absent.csv")
    assert "absent.csv cannot be opened" in capsys.readouterr().err
