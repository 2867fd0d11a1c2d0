"""Find the lists that exist only as data: in a JSON response, in JSON-LD, or in a script's literals."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from math import log

from pagelog.learning.discovery.column_choice import MOST_COLUMNS
from pagelog.learning.discovery.list_plan import DiscoveredList
from pagelog.learning.discovery.products import data_columns
from pagelog.learning.model import ColumnPlan, Plan, RuleBody
from pagelog.learning.signals.formats import is_date
from pagelog.learning.signals.sampling import FULL_SAMPLE, SOME, mostly, spread
from pagelog.learning.synthesis.json_paths import fields_of, joined, key_step
from pagelog.learning.synthesis.names import snake_case
from pagelog.learning.synthesis.rule_runner import Case, RuleRunner
from pagelog.page.paging import is_envelope, is_side_list
from pagelog.page.scripts import json_roots

Path = tuple[str, ...]
Object = dict[str, object]

DEEPEST_LIST = 12

# Log-odds, on the scale of the lists in markup.
BASE = -6.5
FOR_EACH_SIGN = 1.6  # a role, a title once more, and a schema.org type
WHOLE_PAGE = 12.0  # the page is nothing but JSON; the deeper a list lies in it, the less
SIDE_LIST = -6.0  # in such a page, it goes with the records, as a list of links does

_ROLES = {
    "title": r"title|name|headline|(?:product|job|display|item|full)_?(?:name|title)|title_(?:text|rendered)",
    "link": r"url|link|href|permalink|(?:product|canonical|web|html|item|page)_?(?:url|link)",
    "price": r"(?:offers?_|current_|sale_)?(?:low_)?price(?:_value|_amount|_current)?",
    "image": r"(?:image|img|thumbnail|thumb|photo|picture)s?(?:_url|_src)?",
    "date": r"date|(?:start|publish|release)(?:ed)?_(?:date|at)|date_(?:published|posted)",
    "description": r"description|summary|snippet|excerpt",
}
_BOILERPLATE = re.compile(
    r"breadcrumb|nav(?!er)|menu|footer|header|facet|filter|locale|language|countries|currenc|sidebar|author|instruction",
    re.I,
)
_ARRAY_STEP = re.compile(r"\[(\d+|\*)\]")
_VARIANTS = ("variants", "variations")
_VARIANT_STEPS = [(name,) for name in _VARIANTS]
_WRAPPERS = ("item", "node", "attributes", "fields", "data", "_source", "resource")


def json_lists(runner: RuleRunner, no_list: float) -> list[DiscoveredList]:
    """The lists, with their columns untyped."""
    page, is_json = runner.page, runner.page.is_json
    found: dict[Path, list[Object]] = defaultdict(list)
    for root in json_roots(page):
        # A script's literals come wrapped in their names, and those are no records.
        _gather(root, (), found, listed=is_json or (isinstance(root, dict) and "@type" in root))
    # Variants may outnumber their products, but are a field of those.
    paths = [
        path for path in found if not (is_json and path[-1:] in _VARIANT_STEPS and len(found.get(path[:-1], ())) > 1)
    ]
    lists = {path: one for path in paths if len(found[path]) > 1 and (one := _list_of(path, found[path], runner))}
    has_records = is_json and any(path and not is_side_list(path) for path in found)
    costs = {path: no_list - SIDE_LIST * (has_records and is_side_list(path)) for path in lists}
    return [replace(one, score=one.score - costs[path]) for path, one in lists.items()]


def _gather(value: object, path: Path, found: dict[Path, list[Object]], listed: bool = True) -> None:
    """Collect the objects that stand in arrays, or at the top, by their path and their type."""
    if len(path) > DEEPEST_LIST:
        return
    if isinstance(value, list):
        for at, member in enumerate(value):
            step = f"[{at}]" if is_envelope(value) else "[*]"
            _gather(member, path if isinstance(member, dict) else (*path, step), found)
    elif isinstance(value, dict) and value.get("@type") != "BreadcrumbList":
        if listed:
            kind = value.get("@type")
            is_mixed = isinstance(kind, str) and kind.isalnum() and path[-1:] in ((), ("@graph",))
            found[(*path, f"[@type={kind}]") if is_mixed else path].append(value)
        for key, inner in value.items():
            if isinstance(inner, dict | list) and not ('"' in key and "'" in key) and "\\" not in key:
                _gather(inner, (*path, key_step(key)), found, listed=isinstance(inner, list))


def _list_of(path: Path, objects: list[Object], runner: RuleRunner) -> DiscoveredList | None:
    is_json = runner.page.is_json
    if not is_json and _BOILERPLATE.search(joined(path)):
        return None
    sample = spread(objects, FULL_SAMPLE)
    variants = _variants(sample) if is_json else []
    nested = {column.name for column in variants}
    columns = [*_columns_of([{k: v for k, v in each.items() if k not in nested} for each in sample]), *variants]
    is_in_array = bool(path and _ARRAY_STEP.fullmatch(path[-1]))  # only a key gives a list's members by itself
    rule = RuleBody(json=joined(path) + "[*]" * is_in_array or "$")
    if not is_json:
        cases = [Case(runner, item) for item in spread(runner.items(rule, runner.page.document), FULL_SAMPLE)]
        columns = data_columns(columns, cases)
    roles = {column.name for column in columns} & _ROLES.keys()
    if not columns or not (is_json or roles):
        return None
    signs = len(roles) + ("title" in roles) + ("@type" in objects[0])
    score = BASE + log(min(len(objects), FULL_SAMPLE)) + FOR_EACH_SIGN * signs + (WHOLE_PAGE - len(path)) * is_json
    plan = Plan((rule,), tuple(columns))
    return DiscoveredList(plan, (), (), score)


def _variants(sample: list[Object]) -> list[ColumnPlan]:
    """A product's variants are records of their own, so that each keeps its price and its stock together."""
    columns = []
    for name in _VARIANTS:
        lists = [value for record in sample if isinstance(value := record.get(name), list)]
        if inner := _columns_of([member for members in lists for member in members if isinstance(member, dict)]):
            columns.append(ColumnPlan(name, (RuleBody(json=name),), None, "any", tuple(inner)))
    return columns


def _columns_of(records: list[Object]) -> list[ColumnPlan]:
    values: dict[Path, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for at, record in enumerate(records):
        for field, value in fields_of(record):
            values[field][at].append(value)
    return _columns({field: each for field, each in values.items() if len(each) >= SOME * len(records)})


def _columns(values: dict[Path, dict[int, list[str]]]) -> list[ColumnPlan]:
    columns: dict[str, ColumnPlan] = {}
    seen: list[dict[int, list[str]]] = []
    for path in sorted(values, key=lambda path: (_role(path) is None, len(path))):
        texts = [text for each in values[path].values() for text in each]
        name = role if (role := _role(path)) and role not in columns else _name(path)
        is_constant = len(set(texts)) == 1 and not re.search("price|currency", name) and not is_date(texts[0])
        if name and name not in columns and not is_constant and values[path] not in seen:
            seen.append(values[path])
            is_list = len(texts) > len(values[path]) and name not in _ROLES
            is_url = mostly((re.fullmatch(r"(https?:)?/\S*", text) for text in texts), 1)
            rule = RuleBody(json=joined(path), pick=None if is_list or len(texts) == len(values[path]) else 1)
            columns[name] = ColumnPlan(name, (rule,), "url" if is_url else None, "any" if is_list else "optional")
    order = sorted(columns, key=lambda name: list(_ROLES).index(name) if name in _ROLES else len(_ROLES))
    return [columns[name] for name in order[:MOST_COLUMNS]]


def _name(path: Path) -> str:
    holders = [step for step in path[:-1] if step not in _WRAPPERS]
    return snake_case(" ".join([*holders[-1:], path[-1]]))


def _role(path: Path) -> str | None:
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, _name(path))), None)
