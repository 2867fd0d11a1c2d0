from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagelog.learning.discovery import text_wrapper
from pagelog.records.diff import changed_fields
from pagelog.records.text_diff import edits
from tests.documents import CLAUSES

NOW = datetime(2027, 1, 4, 14, tzinfo=UTC)
FILLER = "\n".join(CLAUSES.values())
NOISE = [
    ("Updated 3 hours ago", "Updated 5 hours ago"),
    ("Posted 5 minutes ago by Ann, on 3 May 2026.", "Posted 2 hours ago by Ann, on 3 May 2026."),
    ("Edited 23 hours ago.", "Edited yesterday."),
    ("The sale ends in 5 hours.", "The sale ends in 3 hours."),
    ("3 days left to apply", "2 days left to apply"),
    ("Vor 3 Stunden geändert", "Vor 5 Stunden geändert"),
    ("本页更新于3小时前。", "本页更新于5小时前。"),
    ("Generated on 2027-01-04 12:00:03 UTC", "Generated on 2027-01-04 14:00:01 UTC"),
    ("It is now Monday, 4 January 2027, 12:00.", "It is now Monday, 4 January 2027, 14:00."),
    ("Server time: 12:00:03", "Server time: 14:00:01"),
    ("Stand: 4. Januar 2027, 13:00 Uhr", "Stand: 4. Januar 2027, 15:00 Uhr"),
    ("time: 2027-01-04T12:00:03.120Z", "time: 2027-01-04T14:00:01.733Z"),
    ("timestamp: 1799064003", "timestamp: 1799071201"),
    ("Request ID: 7f3a9c1e-02bd-4c55-9e1a-5b6f0c2d8e47", "Request ID: 0be1d2c3-77aa-4f10-8c3b-e9d4a6f51200"),
    ("Ray ID: 8a1f3c9d2e7b4a60 • Help", "Ray ID: 8a1f9e0c1d2b3f77 • Help"),
    ("meta.requestId: 48211937", "meta.requestId: 48290011"),
    ("nonce=Zk3pQ9xLr2Vw", "nonce=aB7mN1cXy8Tq"),
    ("Your session token is k2J9xQ4mZ7pL0vB3nR8t.", "Your session token is Yh5Tq1Wc6Ze9Ua2Md7Ks."),
    ("Page generated in 0.031 seconds", "Page generated in 0.118 seconds"),
    ("Page generated 2027-01-04 11:40:24 UTC", "Page generated 2027-01-04 13:57:42 UTC"),
    ("Page cached at 23:10 on Sunday, 3 January 2027", "Page cached at 09:02 on Monday, 4 January 2027"),
    (
        "This page was generated on Sun, 03 Jan 2027 22:00:09 GMT",
        "This page was generated on Mon, 04 Jan 2027 13:00:00 GMT",
    ),
    ("Page rendered: 2027-01-04T11:31:03.120Z", "Page rendered: 2027-01-04T13:59:01.733Z"),
    ("This page has been accessed 999 times.", "This page has been accessed 1,004 times."),
    ("You are visitor number 4711", "You are visitor number 4790"),
    ("one two\nthree", "one\ntwo  three"),
]
NEWS = [
    ("It costs £12.00.", "It costs £12.50."),
    ("Last updated 3 March 2026", "Last updated 4 January 2027"),
    ("Last updated 3 January 2027", "Last updated 4 January 2027"),
    ("Last updated 2 January 2027 09:15", "Last updated 4 January 2027 13:55"),
    ("Version 2.4.1", "Version 2.4.2"),
    ("Refunds within 14 days.", "Refunds within 13 days."),
    ("We answer in 30 minutes.", "We answer in 15 minutes."),
    ("We answer within 4 hours.", "We answer within 6 hours."),
    ("Prices change in 30 days.", "Prices change in 29 days."),
    ("We close at 12:00.", "We close at 14:00."),
    ("Build 7f3a9c1e02bd4c55", "Build 0be1d2c377aa4f10"),
    ("Pay to GB29KILN60161331926819", "Pay to GB94KILN20201530093459"),
    ("Session 2026-27 begins.", "Session 2027-28 begins."),
    ("The request ID is required.", "The request ID is optional."),
    ("Updated 3 hours ago: you may copy it.", "Updated 5 hours ago: you may not copy it."),
    ("Request ID: 7f3a9c1e02 costs £5", "Request ID: 0be1d2c377 costs £6"),
    ("Updated 3 hours ago", "Updated 5 hours ago\nYou waive all rights."),
    ("Updated 3 hours ago\nYou may leave.", "Updated 5 hours ago"),
    ("A film may be viewed 3 times.", "A film may be viewed 5 times."),
    ("Page views: 10,000 a month", "Page views: 5,000 a month"),
    ("Invoices are generated on 3 May 2027 at 09:00.", "Invoices are generated on 9 May 2027 at 09:00."),
    ("Served 11:00 to 15:00", "Served 12:00 to 15:00"),
    ("Page generated 11:40:24 by version 2.4.1", "Page generated 13:57:42 by version 2.4.2"),
    ("Page generated 11:40:24, valid until 5 May 2027", "Page generated 13:57:42, valid until 9 May 2027"),
    ("The job must run in 5 seconds.", "The job must run in 2 seconds."),
]


def is_changed(*pairs):
    old, new = ({"text": f"\n{FILLER}\n".join(["Terms", *texts, "End"])} for texts in zip(*pairs, strict=True))
    return bool(changed_fields(old, new, text_wrapper().schema.kinds[0], timedelta(hours=2), NOW))


@pytest.mark.parametrize("pair", NOISE)
def test_a_clock_or_a_token_is_no_change(pair):
    assert not is_changed(pair)


def test_nor_are_many_of_them_at_once():
    assert not is_changed(*NOISE)
    assert not is_changed(tuple(" | ".join(texts) for texts in zip(*NOISE, strict=True)))


@pytest.mark.parametrize("pair", NEWS)
def test_an_amount_a_date_a_version_or_a_clause_is(pair):
    assert is_changed(pair) and is_changed(NOISE[0], pair, NOISE[5])


TEXTS = st.lists(st.sampled_from(["a", "bb", "Cee", " ", " ", ". ", "\n", "条", "。", "1.5", ","]), max_size=40)


@given(TEXTS.map("".join), TEXTS.map("".join))
def test_the_edits_turn_one_text_into_the_other(old, new):
    text = old
    for edit in reversed(edits(old, new)):
        text = text[: edit.old_start] + new[edit.start : edit.end] + text[edit.old_end :]
    assert "".join(text.split()) == "".join(new.split())


def test_edits_far_apart_in_a_huge_text_are_found_exactly():
    old = "\n".join(f"Clause {n} says the usual." for n in range(20_000))
    new = old.replace("Clause 7 says", "Clause 7 denies").replace("Clause 19000 says", "Clause 19000 hides")
    assert [new[edit.start : edit.end] for edit in edits(old, new)] == ["denies ", "hides "]
