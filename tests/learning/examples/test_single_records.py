import json
from decimal import Decimal

import pytest

from pagelog import Money, Page, learn

STRIP = "<div class=suggestions>" + "<div class=card><h3>Peg {n}</h3><span class=price>€3</span></div>" * 4 + "</div>"


def read(form, shown, field="price"):
    """Learn from the first pages, and read the last."""
    items = [("Tent", "40"), ("Camping stove", "25"), ("Lantern", "18")]
    pages = [Page(form.replace("NAME", name).replace("COST", cost)) for name, cost in items]
    examples = [(page, [{"name": name, field: f"€{cost}"}]) for page, (name, cost) in zip(pages, items, strict=True)]
    wrapper = learn(examples[:shown])
    assert "tent" not in wrapper.source.lower().replace("content", "")
    return wrapper.extract(pages[-1])


@pytest.mark.parametrize("shown", [1, 2])
@pytest.mark.parametrize(
    "form",
    [
        f"<div class=product><h1>NAME</h1><span class=price>€COST</span></div>{STRIP}",
        f"{STRIP}<div class=product><h1>NAME</h1><span class=price>€COST</span></div>",
        f"{STRIP}<main><h2>NAME</h2><span class=price>€COST</span></main>",
        "<h1>NAME</h1><table><tr><th>Delivery<td>€5<tr><th>Price<td>€COST<tr><th>Tax<td>€2</table>",
        "<h1>NAME</h1><dl><dt>Delivery<dd>€5<dt>Price<dd>€COST</dl>",
        "<title>NAME | Shop</title><p><b>Delivery:</b> €5<br><b>Price:</b> €COST</p>",
        '<div id="NAME"><h2>NAME</h2><p class="NAME-price">€COST</p></div><div><p>€3</p></div>',
        '<h1>NAME</h1><script>var offer = {cost: "€COST"};</script>',
        '<h1>NAME</h1><script>track("price=€COST&x=1");</script>',
    ],
)
def test_a_page_about_one_thing(form, shown):
    assert read(form, shown) == [{"name": "Lantern", "price": Money(Decimal(18), "EUR")}]


def test_a_label_outlasts_a_row_that_comes_before_it():
    page = Page("<h1>Tent</h1><table><tr><td>Colour:<td>Green<tr><td>Weight:<td>2 kg</table>")
    other = Page("<h1>Stove</h1><table><tr><td>Fuel:<td>Gas<tr><td>Colour:<td>Red<tr><td>Weight:<td>1 kg</table>")
    assert learn([(page, [{"weight": "2 kg"}])]).extract(other) == [{"weight": "1 kg"}]


def test_a_class_is_backed_by_a_label():
    page = Page("<h1>Tent</h1><p class=maker-name>Northway</p><p><b>Made by:</b> Northway</p>")
    other = Page("<h1>Stove</h1><p><b>Made by:</b> Emberline</p>")
    assert learn([(page, [{"maker": "Northway"}])]).extract(other) == [{"maker": "Emberline"}]


def recipe(name, steps, as_data):
    data = {"@type": "Recipe", "name": name, "recipeInstructions": [{"@type": "HowToStep", "text": s} for s in steps]}
    items = "".join(f"<li>{step}" for step in steps)
    body = (
        f'<script type="application/ld+json">{json.dumps(data)}</script>'
        if as_data
        else f"<ol class=method>{items}</ol>"
    )
    return Page(f"<ul><li>Home<li>About</ul><h1>{name}</h1>{body}")


@pytest.mark.parametrize("as_data", [False, True])
@pytest.mark.parametrize("copied", [2, 3])
def test_a_list_of_values_even_if_only_some_are_copied(as_data, copied):
    steps = ["Boil the water.", "Warm the pot.", "Pour and wait."]
    wrapper = learn([(recipe("Tea", steps, as_data), [{"name": "Tea", "steps": steps[:copied]}])])
    longer = [*steps, "Add milk."]
    assert wrapper.extract(recipe("Chai", longer, as_data)) == [{"name": "Chai", "steps": longer}]
