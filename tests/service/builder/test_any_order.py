"""Commands in any order are done or refused in words, and never spoil the text."""

import random
from contextlib import suppress

import pytest

from pagelog.errors import UsageError
from pagelog.service.builder.bench.reading import Rules
from pagelog.service.builder.editing.conditions import LANDMARKS
from tests.service.builder.hands import Hands
from tests.service.builder.test_clicks import START, shop

PAGE = shop(more="Lot {n}<br><b>Size:</b> {m} cm", n2="", after='<dl><dt>A<dd>1<dt>B<dd>2</dl><a href="/2">Next</a>')
PLAIN = "exclude exclude_record as_record as_list of_the_page assign next_page open_link keep_link make_several dismiss"


def wander(hands, chance, steps):
    for _ in range(steps):
        pattern = chance.choice(Rules(hands.text).names)
        click = {"page": hands.screen["page"], "node": chance.randrange(len(hands.page.order.nodes))}
        form = {"name": chance.choice([pattern, "page", "a b"]), "count": chance.choice(["", "any", "one"])}
        command, arguments = chance.choice(
            [
                *[("click", click)] * 8,
                *[(chance.choice(PLAIN.split()), {})] * 5,
                *[("resize", {"way": chance.choice(["wider", "narrower", "earlier", "later"])})] * 3,
                ("click", click | {"text": "1"}),
                ("click", click | {"extend": True}),
                (chance.choice(["assign", "of_another"]), {"field": pattern}),
                (chance.choice(["open_pattern", "open_pattern", "remove"]), {"pattern": pattern}),
                ("describe", form | {"key": chance.random() < 0.3, "hidden": chance.random() < 0.3}),
                ("aim", {"kind": chance.choice(["correct", *LANDMARKS])}),
                (chance.choice(["loosen", "remove_rule"]), {"rule": 0}),
                ("use_offer", {"number": 0}),
            ]
        )
        with suppress(UsageError):
            hands.do(command, **arguments)
        assert hands.do("look").screen["mistake"] is None and hands.text.startswith("% Mine\n")
        hands.ask("records")


@pytest.mark.parametrize("seed", range(4))
def test_a_wanderer(seed):
    wander(Hands(PAGE, f"% Mine\n{START}"), random.Random(seed), 40)
