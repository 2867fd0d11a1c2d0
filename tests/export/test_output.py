from pathlib import Path

import pytest

from pagelog.errors import PagelogError
from pagelog.export import FORMATS, Output
from pagelog.export.atomic_file import save
from pagelog.records.schema import Field, Schema

SCHEMA = Schema((Field("item", fields=(Field("name", count="one"),)),))


def run(path, format=None, partial=False):
    with Output(SCHEMA, format, path) as output:
        output.write({"name": "Jug"})
        return output.finish(partial)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


@pytest.mark.parametrize(
    ("name", "start"), [("a.CSV", b"name"), ("a.json", b"["), ("a.xlsx", b"PK"), ("a.parquet", b"PAR1")]
)
def test_the_suffix_picks_the_format(tmp_path, name, start):
    assert run(tmp_path / name).read_bytes().startswith(start)


def test_a_pipe_gets_json_lines(capfd):
    assert run(None) is None
    assert capfd.readouterr().out == '{"name": "Jug"}\n'


def test_a_file_is_replaced_only_at_the_end_and_keeps_its_mode(old):
    old.chmod(0o600)
    with Output(SCHEMA, path=old) as output:
        output.write({"name": "Jug"})
        assert old.read_text() == "old"
        output.finish()
    assert contents(old.parent) == {"out.csv": "name\nJug\n"}
    assert old.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_run_leaves_nothing(old, format):
    with pytest.raises(KeyboardInterrupt), Output(SCHEMA, format, old) as output:
        output.write({"name": "Jug"})
        raise KeyboardInterrupt
    assert contents(old.parent) == {"out.csv": "old"}


def test_a_partial_run_replaces_nothing(old):
    assert run(old, partial=True) == old.with_name("out.partial.csv")
    assert contents(old.parent) == {"out.csv": "old", "out.partial.csv": "name\nJug\n"}


def test_a_symbolic_link_stays(old):
    (link := old.with_name("link")).symlink_to(old)
    save(link, "new")
    assert link.is_symlink()
    assert old.read_text() == "new"


@pytest.mark.parametrize(
    ("name", "format", "reason"),
    [
        ("a.doc", None, "does not tell the format"),
        ("a.csv", "yaml", "no format 'yaml'"),
        ("nowhere/a.csv", None, "its folder does not exist"),
        (".", "csv", "Is a directory"),
    ],
)
def test_a_wrong_target_is_refused_before_any_record(tmp_path, name, format, reason):
    with pytest.raises(PagelogError, match=reason):
        Output(SCHEMA, format, tmp_path / name)
    assert contents(tmp_path) == {}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_reported(format):
    with pytest.raises(PagelogError, match="No space left"):
        run("/dev/full", format)
