"""Commands in any order either succeed or raise UsageError, and never break the text."""

import random
from contextlib import suppress

import pytest

from pagelog.errors import UsageError
from pagelog.service.builder.commands.conditions import LANDMARKS
from pagelog.service.builder.extraction import DraftRules
from tests.service.builder.driver import Driver
from tests.service.builder.test_clicks import START, shop

PAGE = shop(more="Lot {n}<br><b>Size:</b> {m} cm", n2="", after='<dl><dt>A<dd>1<dt>B<dd>2</dl><a href="/2">Next</a>')
PLAIN = """exclude exclude_record as_record as_list as_page_value assign next_page open_link keep_link make_list_field
dismiss"""


def run_random_commands(driver, chance, steps):
    for _ in range(steps):
        pattern = chance.choice(DraftRules(driver.text).names)
        click = {"page": driver.screen["page"], "node": chance.randrange(len(driver.page.order.nodes))}
        form = {"name": chance.choice([pattern, "page", "a b"]), "count": chance.choice(["", "any", "one"])}
        command, arguments = chance.choice(
            [
                *[("click", click)] * 8,
                *[(chance.choice(PLAIN.split()), {})] * 5,
                *[("resize", {"way": chance.choice(["wider", "narrower", "earlier", "later"])})] * 3,
                ("click", click | {"text": "1"}),
                ("click", click | {"extend": True}),
                (chance.choice(["assign", "as_other_record"]), {"field": pattern}),
                (chance.choice(["open_pattern", "open_pattern", "remove"]), {"pattern": pattern}),
                ("update_pattern", form | {"key": chance.random() < 0.3, "hidden": chance.random() < 0.3}),
                ("set_click_mode", {"kind": chance.choice(["correct", *LANDMARKS])}),
                (chance.choice(["remove_conditions", "remove_rule"]), {"rule": 0}),
                ("use_suggestion", {"number": 0}),
            ]
        )
        with suppress(UsageError):
            driver.do(command, **arguments)
        assert driver.do("refresh").screen["mistake"] is None and driver.text.startswith("% Mine\n")
        driver.ask("records")


@pytest.mark.parametrize("seed", range(4))
def test_random_commands(seed):
    run_random_commands(Driver(PAGE, f"% Mine\n{START}"), random.Random(seed), 40)
