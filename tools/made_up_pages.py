"""Small, plain pages to fit discovery on. Saved real pages are all large, and would teach that a list must be."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

Labels = list[dict[str, str]]

LETTERS = "aaeeiioulnrstdmpkb"
LAYOUTS = (
    ("<div>{}</div>", "<div class=box><h3>{title}</h3>{blocks}</div>"),
    ("<div>{}</div>", "<article>{title}{blocks}</article>"),
    ("<ul>{}</ul>", "<li>{title} {inline}</li>"),
    ("<div>{}</div>", "<p>{title}{lines}</p>"),
    ("<table>{}</table>", "<tr><td>{title}{cells}</tr>"),
    ("<table><tr><th>Name<th>More<th>Notes</tr>{}</table>", "<tr><td>{title}{cells}</tr>"),
    ("<table>{}</table>", "<tr><td>{title}</tr><tr><td>{inline}</tr>"),
    ("<table>{}</table>", "<tr><td>{name}<tr><td>{price}"),
    ("<ul>{}</ul>", "<li>{name}{lines}"),
    ("<table>{}</table>", "<tr><td>{name}{cells}"),
    ("<dl>{}</dl>", "<dt>{title}</dt><dd>{inline}</dd>"),
    ("<div>{}</div>", "<h3>{title}</h3>{blocks}"),
    ("<div>{}</div>", "{title}{lines}<br><br>"),
    ("<div>{}</div>", "Entry {number}<br>{title}{lines}<br><br>"),
    ("<div>{}</div>", "{title}{blocks}<hr>"),
    ("<div>{}</div>", "{title}<br><blockquote>{inline}</blockquote><hr>"),
    ("<table><tr>{}</table>", "<td>{title}{blocks}</td>{new_row}"),
    ("<div><div class=line>{}</div></div>", "<div class=box>{title}{blocks}</div>{new_line}"),
    ("<div><h2>Group</h2><ul>{}</ul></div>", "<li>{title} {inline}</li>{new_group}"),
    ("<div><h2>Group</h2><ul>{}</ul></div>", "<li>{title}{lines}</li>{new_group}"),
)


def made_up_pages(count: int) -> Iterator[tuple[str, Labels]]:
    """Pages and their records, always the same. Every fourth has no list."""
    for seed in range(count):
        random = Random(seed)
        content, labels = _one_thing(random) if seed % 4 == 0 else _list(random, *random.choice(LAYOUTS))
        yield _framed(random, content), labels


def _words(random: Random, fewest: int, most: int) -> str:
    lengths = [random.randint(3, 8) for _ in range(random.randint(fewest, most))]
    return " ".join("".join(random.choices(LETTERS, k=length)) for length in lengths).capitalize()


def _value(random: Random, kind: str) -> str:
    number = random.randint(10, 28)
    fixed = {"price": f"£{number}.{random.randint(10, 99)}", "date": f"2026-03-{number}", "count": str(number * 7)}
    return fixed.get(kind) or (_words(random, 8, 25) if kind == "summary" else _words(random, 1, 3))


def _list(random: Random, frame: str, form: str) -> tuple[str, Labels]:
    kinds = random.sample(["price", "date", "count", "summary", "maker"], random.choice([1, 1, 2, 3]))
    is_linked, has_classes, has_gaps = random.random() < 0.7, random.random() < 0.6, random.random() < 0.3
    if "{price}" in form:
        kinds, has_gaps = ["price"], False
    is_grouped = "{new_" in form
    count = random.choice([5, 6, 9, 12] if is_grouped else [2, 3, 3, 4, 5, 6, 10, 20])
    heading = random.choice(["date", "maker"])
    records, labels = [], []
    for number in range(1, count + 1):
        values = {kind: _value(random, kind) for kind in kinds if not has_gaps or number < 3 or random.random() < 0.7}
        name = _words(random, 1, 4)
        marked = [(f" class={kind}" * has_classes, value) for kind, value in values.items()]
        breaks = number < count and (random.random() < 0.35 if "{new_group}" in form else number % 3 == 0)
        parts = {
            "title": f'<a href="/p/{number}">{name}</a>' if is_linked else f"<b>{name}</b>",
            "blocks": "".join(f"<p{mark}>{value}</p>" for mark, value in marked),
            "inline": " ".join(f"<span{mark}>{value}</span>" for mark, value in marked),
            "lines": "".join(f"<br>{value}" for value in values.values()),
            "cells": "".join(f"<td>{values.get(kind, '')}" for kind in kinds),
            "new_row": "<tr>" * breaks,
            "new_line": "</div><div class=line>" * breaks,
            "new_group": f"</ul><h2>{_value(random, heading)}</h2><ul>" * breaks,
        }
        records.append(form.format(number=number, name=name, price=values.get("price"), **parts))
        labels.append({"title": name, **values, **({"entry": f"Entry {number}"} if "{number}" in form else {})})
    return frame.format("".join(records)), labels


def _one_thing(random: Random) -> tuple[str, Labels]:
    prose = "".join(f"<p>{_words(random, 20, 70)}.</p>" for _ in range(random.choice([0, 1, 1, 3, 8])))
    teaser = '<div><a href="/p/{}">{}</a> <span>{}</span></div>'
    teasers = "".join(
        teaser.format(n, _words(random, 1, 4), _value(random, "price")) for n in range(random.randint(3, 5))
    )
    beside = random.choice(["", "<div class=related>{}</div>", "<aside>{}</aside>"] if prose else [""])
    price = f"<p class=price>{_value(random, 'price')}</p>" * random.randint(0, 1)
    return f"<div>{price}{prose}</div>{beside.format(teasers)}", []


def _links(random: Random, frames: list[str], most: int) -> str:
    entry = '<li><a href="/c/{}">{}</a></li>'
    links = "".join(entry.format(random.random(), _words(random, 1, 2)) for _ in range(random.randint(3, most)))
    return random.choice(frames).format(f"<ul>{links}</ul>")


def _framed(random: Random, content: str) -> str:
    if random.random() < 0.2:
        return content
    menu = _links(random, ["", "<nav>{}</nav>", "<div class=menu>{}</div>", "<header>{}</header>"], 40)
    footer = _links(random, ["", "<footer>{}</footer>"], 12)
    main = random.choice(["<main>{}</main>", "<div>{}</div>"]).format(f"<h1>{_words(random, 1, 4)}</h1>{content}")
    return menu + main + footer
