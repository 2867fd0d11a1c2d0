import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pagelog.export.tables import DatabaseError, Load
from pagelog.records.schema import Field
from pagelog.records.wrapper import Found
from tests.export.tables.loading import item, layout, load, rows
from tests.servers import query

SCHEMA = item(Field("name"), Field("tag", count="any"))

# Everything has been written when the process is killed; only the commit is missing.
KILLED = """
import os, signal, sys
from pagelog.export.tables.merge import TableMerger
from tests.export.tables.test_transactions import SCHEMA, load, records

def merge_and_die(*arguments, merge=TableMerger.merge):
    merge(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

TableMerger.merge = merge_and_die
load(sys.argv[1], SCHEMA, records("new", range(5, 1200)), remove_gone=True)
"""


def records(name, numbers):
    return [{"sku": str(number), "name": name, "tag": [name]} for number in numbers]


def kill_a_load(url):
    done = subprocess.run([sys.executable, "-c", KILLED, url], cwd=Path(__file__).parents[3], check=False)
    assert done.returncode == -signal.SIGKILL


def test_a_killed_load_stores_nothing_and_holds_no_lock(url):
    kill_a_load(url)
    assert all(rows(url, table, "_id") == [] for table in layout(url))
    assert load(url, SCHEMA, records("old", range(10))).added == 20
    kill_a_load(url)
    assert rows(url, "item", "name") == rows(url, "item_tag", "tag") == [("old",)] * 10
    assert load(url, SCHEMA, records("old", range(10))).unchanged == 20


def test_a_load_that_the_database_refuses_halfway_stores_nothing(url):
    load(url, SCHEMA, records("old", range(1)))
    query(url, "CREATE UNIQUE INDEX one_tag_in_all ON item_tag (_position)")
    with pytest.raises(DatabaseError, match=r"(?i)unique|duplicate"):
        load(url, SCHEMA, records("new", range(3)))
    assert rows(url, "item", "name") == [("old",)]


def test_loads_at_once_take_turns(url):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: load(url, SCHEMA, records("same", range(300))), range(3)))
    assert sorted((report.added, report.unchanged) for report in reports) == [(0, 600), (0, 600), (600, 0)]


def test_a_load_holds_no_lock_and_writes_nothing_before_its_commit(url):
    with Load(url, SCHEMA) as slow:
        for record in records("slow", range(600)):
            slow.add(Found(record, None))
        load(url, SCHEMA, records("quick", range(1)))
    assert rows(url, "item", "name") == [("quick",)]
