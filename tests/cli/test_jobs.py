import json

import pytest
from click.testing import CliRunner

from pagelog.cli.main import main

WRAPPER = """page(S, X) <- getDocument(S = $1, X)
item(S, X) <- page(_, S), subelem(S, .li, X)
name(S, X) <- item(_, S), subelem(S, .b, X)
"""


@pytest.mark.parametrize("format", ["jsonl", "json"])
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_gives_the_same_records_and_counts_in_any_number_of_processes(tmp_path, format, jobs):
    (tmp_path / "w.elog").write_text(WRAPPER)
    (folder := tmp_path / "pages").mkdir()
    (folder / "about.html").write_text("<p>No list here")
    for number in range(100):
        (folder / f"{number}.html").write_text(f"<li><b>é {number}</b><li>", "utf-8")
    done = CliRunner().invoke(main, ["extract", str(tmp_path / "w.elog"), str(folder), "-f", format, "--jobs", jobs])
    records = json.loads(done.stdout) if format == "json" else list(map(json.loads, done.stdout.splitlines()))
    assert records == [{"name": name} for number in range(100) for name in (f"é {number}", None)]
    assert (done.exit_code, done.stderr) == (0, "200 records from 101 pages; 1 of them gave no record.\n")
