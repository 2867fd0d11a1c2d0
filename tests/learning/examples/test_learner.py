import pickle

import pytest

from pagelog import Page, PagelogError, learn
from pagelog.errors import UsageError
from pagelog.learning.examples import LearningWarning, Mark, NotOnPage, study
from tests.learning.examples.shops import CARD, NAMES, PRICES, cards, each, page_of


def names(lesson, page):
    return [row["name"] for row in lesson.plan.wrapper().extract(page, raw=True)]


@pytest.mark.parametrize(
    ("value", "nearest"),
    [
        ("Blue tepot", '"Blue teapot"'),
        ("£2.60", '"£2.50"'),
        ("https://shop.example/q/2", '"https://shop.example/p/2"'),
        ("Zzzyzx", "Nothing there is like it"),
    ],
)
def test_a_value_that_is_not_there_gets_the_nearest(value, nearest):
    with pytest.raises(NotOnPage) as caught:
        learn([(cards(), [{"name": NAMES[0], "other": value}])])
    assert f'other: "{value}" is not on https://shop.example/list.' in str(caught.value)
    assert nearest in str(pickle.loads(pickle.dumps(caught.value)))


def test_one_stale_value_among_many_is_only_a_warning():
    examples = [{"name": name, "price": price} for name, price in zip(NAMES, ["£77.70", *PRICES[1:]], strict=True)]
    with pytest.warns(LearningWarning, match="£77.70"):
        wrapper = learn([(cards(), examples)])
    assert [row["price"] for row in wrapper.extract(cards(), raw=True)] == PRICES


def test_a_value_from_another_record_is_not_explained_away():
    examples = [{"name": name, "price": price} for name, price in zip(NAMES, [*PRICES[:5], PRICES[4]], strict=True)]
    lesson = study([(cards(), examples)])
    assert [row["price"] for row in lesson.plan.wrapper().extract(cards(), raw=True)] == PRICES
    assert [str(doubt) for doubt in lesson.doubts if doubt.is_failure] == [
        'price: the rule gives "£6.50" where the example has "£5.50".'
    ]


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([], "nothing to learn from"),
        ([(cards(), [{"name": " "}])], "nothing to learn from"),
        ([(cards(), ["Oak table"])], "mapping of field names"),
        ([(cards(), [{"name": {"first": "Oak"}}])], "holds an object"),
        ([(cards(), [{"": "Oak table"}])], "needs a name"),
        (["<p>Oak table"], "pairs of a page"),
    ],
)
def test_wrong_calls(examples, message):
    with pytest.raises(UsageError, match=message):
        learn(examples)


def test_a_value_that_only_a_comment_holds():
    with pytest.raises(PagelogError, match="No rule gives"):
        learn([(Page("<p>Hello<!-- secret note -->"), [{"note": "secret note"}])])


def test_plain_examples_leave_no_doubt():
    assert study([(cards(), [{"name": NAMES[0], "price": PRICES[0]}])]).doubts == ()


def test_doubt_names_the_record_that_settles_it():
    page = cards(
        lambda n: f"<div class=card><h3>{{name}}</h3><i class=rank>{n}0</i><i class=before>{n}{int(n == 5)}</i></div>"
    )
    examples = [{"name": NAMES[0], "place": "10"}, {"name": NAMES[1], "place": "20"}]
    [doubt] = study([(page, examples)]).doubts
    assert doubt.field == "place"
    assert all(text in doubt.message for text in (NAMES[4], '"50"', '"51"'))
    settled = study([(page, [*examples, {"name": NAMES[4], "place": "51"}])])
    assert settled.doubts == ()
    assert "i.before" in settled.plan.text()


def test_one_page_cannot_confirm_a_position():
    [doubt] = study(
        [(Page("<h1>Tent</h1><p>A1</p><p>B2</p><p>C3</p><p>Z9</p>"), [{"name": "Tent", "code": "C3"}])]
    ).doubts
    assert "second page" in str(doubt)


def test_nodes_as_examples():
    page = cards()
    link, price = page.document.select_one(".card a"), page.document.select_one(".price")
    lesson = study([(page, [{"name": link, "link": Mark(link, "href"), "amount": Mark(price, text="1.50")}])])
    assert lesson.plan.wrapper().extract(page, raw=True)[5] == {"name": NAMES[5], "link": "/p/6", "amount": "£6.50"}


def test_a_counter_example_leaves_out_records_of_its_kind():
    page = cards(lambda n: CARD.replace("=card", '="card promoted"') if n in (3, 5) else CARD)
    examples = [(page, [{"name": NAMES[0]}, {"name": NAMES[1]}])]
    assert names(study(examples), page) == NAMES
    assert names(study(examples, not_records=[page.document.select_one(".promoted a")]), page) == [
        *NAMES[:2],
        NAMES[3],
        NAMES[5],
    ]


def test_a_counter_example_of_a_field():
    page = page_of(each(lambda n: CARD.replace("=price", '="price from"') if n > 4 else CARD))
    examples = [(page, [{"name": NAMES[0], "price": PRICES[0]}])]
    lesson = study(examples, not_values={"price": [page.document.select_one(".from")]})
    assert [row["price"] for row in lesson.plan.wrapper().extract(page, raw=True)] == [*PRICES[:4], None, None]


def test_none_says_that_a_record_has_no_value():
    page = page_of(each(lambda n: CARD.replace("=price", '="price from"') if n > 4 else CARD))
    lesson = study([(page, [{"name": NAMES[0], "price": PRICES[0]}, {"name": NAMES[4], "price": None}])])
    assert [row["price"] for row in lesson.plan.wrapper().extract(page, raw=True)] == [*PRICES[:4], None, None]


@pytest.mark.parametrize("tag", ["<div>", "<b>"])
def test_a_very_deep_page(tag):
    page = Page(tag * 400 + each(CARD))
    assert names(study([(page, [{"name": NAMES[0]}, {"name": NAMES[1]}])]), page) == NAMES
