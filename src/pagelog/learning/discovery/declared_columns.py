"""The columns of the schema.org data on detail pages: jobs, events, recipes and articles, under plain names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagelog.learning.model import ColumnPlan, RuleBody, call
from pagelog.learning.synthesis.declarations import is_readable
from pagelog.learning.synthesis.rule_runner import Case
from pagelog.records.schema import Count, Type


class _Property(NamedTuple):
    name: str
    paths: str  # alternatives, with spaces between them
    type: Type | None = None
    is_list: bool = False
    is_expected: bool = False  # it comes and goes, so it is a column even if no sampled page has it


_PUBLISHED = (_Property("author", "author", is_list=True), _Property("published", "datePublished", "date"))
_ABOUT = (_Property("description", "description"), _Property("image", "image", "url"))
_TYPES = {
    "JobPosting": (
        _Property("title", "title"),
        _Property("company", "hiringOrganization"),
        _Property("location", "jobLocation.address jobLocation", is_list=True),
        _Property("location_type", "jobLocationType", is_expected=True),
        _Property("employment_type", "employmentType", is_list=True),
        _Property("salary", "baseSalary", "money", is_expected=True),
        _Property("max_salary", "baseSalary.maxValue", "money", is_expected=True),
        _Property("salary_period", "baseSalary.unitText", is_expected=True),
        _Property("posted", "datePosted", "date"),
        _Property("closing_date", "validThrough", "date", is_expected=True),
        _Property("industry", "industry", is_list=True),
    ),
    "Event": (
        _Property("title", "name"),
        _Property("start_date", "startDate", "datetime"),
        _Property("end_date", "endDate", "datetime", is_expected=True),
        _Property("status", "eventStatus", is_expected=True),
        _Property("venue", "location.name location"),
        _Property("address", "location.address"),
        _Property("organizer", "organizer", is_list=True),
        _Property("performers", "performer", is_list=True),
        _Property("price", "offers.lowPrice offers.price", "money", is_expected=True),
        _Property("availability", "offers.availability", is_expected=True),
        *_ABOUT,
    ),
    "Recipe": (
        _Property("title", "name"),
        _Property("ingredients", "recipeIngredient", is_list=True),
        _Property("instructions", "recipeInstructions", is_list=True),
        _Property("servings", "recipeYield"),
        _Property("prep_time", "prepTime", "duration"),
        _Property("cook_time", "cookTime", "duration"),
        _Property("total_time", "totalTime", "duration"),
        _Property("category", "recipeCategory", is_list=True),
        _Property("cuisine", "recipeCuisine", is_list=True),
        _Property("calories", "nutrition.calories"),
        _Property("rating", "aggregateRating.ratingValue", "number", is_expected=True),
        _Property("ratings", "aggregateRating.ratingCount aggregateRating.reviewCount", "integer", is_expected=True),
        *_PUBLISHED,
        *_ABOUT,
    ),
    "Article": (
        _Property("title", "headline"),
        *_PUBLISHED,
        _Property("updated", "dateModified", "date", is_expected=True),
        _Property("section", "articleSection", is_list=True),
        _Property("keywords", "keywords", is_list=True),
        *_ABOUT,
    ),
}
ARTICLE = "Article"  # blog engines call every page one, so it comes last


def declared_type(pages: Sequence[Case]) -> str | None:
    """What the pages declare themselves to be. A blog with a few recipes among its posts counts as recipes."""
    return next(
        (type for type, known in _TYPES.items() if any(_texts(_rules(type, one), pages) for one in known)), None
    )


def declared_columns(type: str, pages: Sequence[Case]) -> Iterator[ColumnPlan]:
    for property in _TYPES[type]:
        rules = _rules(type, property)
        texts = _texts(rules, pages)
        if texts or property.is_expected:
            count: Count = "any" if property.is_list else "optional"
            yield ColumnPlan(property.name, tuple(rules), _fitting(property.type, texts, pages[0]), count)


def _rules(type: str, property: _Property) -> list[RuleBody]:
    """Of several pictures, offers or spellings, a single value is the first."""
    pick = None if property.is_list else 1
    return [RuleBody(call("declared", f"{type}.{path}"), pick=pick) for path in property.paths.split()]


def _texts(rules: Sequence[RuleBody], pages: Sequence[Case]) -> list[str]:
    return [value.text for page in pages for rule in rules for value in page.read(rule)]


def _fitting(type: Type | None, texts: Sequence[str], page: Case) -> Type | None:
    """The property's type, unless this site writes something else there, such as "Competitive" for a salary."""
    if type == "datetime" and texts and not any(":" in text for text in texts):
        type = "date"
    hints = page.runner.evaluation.hints.machine
    return type if type in (None, "url") or all(is_readable(text, type, hints) for text in texts if type) else None
