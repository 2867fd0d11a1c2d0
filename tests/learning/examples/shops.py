"""Made-up pages, and learning from some of their records."""

from pagelog import compile, learn
from tests.learning.discovery.pages import NAMES, each, page_of

__all__ = ["CARD", "NAMES", "PRICES", "cards", "each", "learned", "page_of", "rows"]

CARD = '<div class=card><h3><a href="/p/{n}">{name}</a></h3><p class=price>£{n}.50</p></div>'
PRICES = [f"£{n}.50" for n in range(1, 7)]


def cards(form=CARD):
    return page_of(each(form))


def learned(page, *examples):
    return compile(learn([(page, examples)]).source)


def rows(page, *examples):
    return learned(page, *examples).extract(page, raw=True)
