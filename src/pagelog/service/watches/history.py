"""What a watch has stored. Of a shared source, a person sees only what has been so since they joined."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, F, FloatField, Func, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Lower

from pagelog.errors import UsageError
from pagelog.records.schema import Field, Record, Schema
from pagelog.records.values import Unreadable, to_json, to_text
from pagelog.service.models import Delivery, Run, StoredRecord, Version, Watch
from pagelog.service.rules import parse_rules
from pagelog.service.rules.operands import AMOUNTS, read_amount, read_operand
from pagelog.service.search.query import terms_of, words_filter
from pagelog.service.stored_records import digest_of, storable, typed_record

_LOOKUPS = {"=": "exact", "!=": "exact", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "contains": "contains"}


def typed(row: StoredRecord | Version, schema: Schema) -> Record:
    return typed_record(row.data, schema)


def records(
    watch: Watch, *, sort: str = "", words: str = "", where: Sequence[tuple[str, str, str]] = (), gone: bool = False
) -> QuerySet[StoredRecord]:
    """The listed records, or the gone ones. Unless sorted, they come in the order in which they were first seen."""
    rows = StoredRecord.objects.filter(words_filter(terms_of(words)), source=watch.source_id)
    rows = rows.filter(gone_at__gte=watch.created_at) if gone else rows.filter(gone_at=None)
    for name, symbol, text in where:
        rows = _filtered(rows, _field(watch, name), symbol, storable(text))
    if not sort:
        return rows.order_by("pk")
    column = _column(_field(watch, sort.removeprefix("-")))
    return rows.order_by((column.desc if sort.startswith("-") else column.asc)(nulls_last=True), "pk")


def versions(watch: Watch, key: str | None = None) -> QuerySet[Version]:
    rows = Version.objects.filter(record__source=watch.source_id).select_related("record")
    if key is not None:
        rows = rows.filter(record__digest=digest_of(storable(key)))
    if watch.source.shared:
        before = Version.objects.filter(record=OuterRef("record"), created_at__lt=watch.created_at)
        rows = rows.filter(~Exists(before.filter(pk__gt=OuterRef("pk")))).exclude(
            kind=Version.Kind.GONE, created_at__lt=watch.created_at
        )
    return rows.order_by("-pk")


def runs(watch: Watch) -> QuerySet[Run]:
    return Run.objects.filter(source=watch.source_id, finished_at__gte=watch.created_at).order_by("-pk")


def undelivered(watch: Watch) -> QuerySet[Delivery]:
    states = [Delivery.State.PENDING, Delivery.State.FAILED]
    return Delivery.objects.filter(target__watch=watch, state__in=states).select_related("target").order_by("pk")


def matching(watch: Watch) -> Iterator[Record]:
    """The listed records that already meet a comparison. They raise no alert until it has been false."""
    schema = watch.source.schema
    if watch.rules:
        listed = (typed_record(data, schema) for data in records(watch).values_list("data", flat=True).iterator())
        yield from filter(parse_rules(watch.rules, schema).is_met_by, listed)


def _field(watch: Watch, name: str) -> Field:
    fields = {field.name: field for kind in watch.source.schema.kinds for field in kind.fields}
    if name not in fields:
        raise UsageError(f"The records have no field {name!r}. They have {', '.join(fields)}.")
    return fields[name]


def _is_amount(field: Field) -> bool:
    return field.type in AMOUNTS and not field.is_list and not field.fields


def _column(field: Field) -> Func:
    if _is_amount(field):
        return _Number(_Member(field.name, *["amount"] * (field.type == "money")))
    return Lower(_Member(field.name))


def _filtered(rows: QuerySet[StoredRecord], field: Field, symbol: str, text: str) -> QuerySet[StoredRecord]:
    if symbol not in _LOOKUPS:
        raise UsageError(f"A filter compares by {', '.join(_LOOKUPS)}, not by {symbol!r}.")
    column: Func = Lower(_Member(field.name))
    wanted: Any = Lower(Value(text, TextField()))
    try:
        if symbol != "contains" and _is_amount(field):
            money = read_amount(text)
            column, wanted = _column(field), float(money.amount)
            if money.currency and field.type == "money":
                rows = rows.alias(named=_Member(field.name, "currency")).filter(named=money.currency)
        elif symbol != "contains" and field.type in ("date", "datetime", "bool"):
            wanted = to_text(read_operand(field.type, text)).lower()
    except Unreadable as error:
        raise UsageError(f"{field.name}: {error}") from None
    condition = Q(**{f"compared__{_LOOKUPS[symbol]}": wanted})
    return rows.alias(compared=column).filter(~condition if symbol == "!=" else condition)


class _Member(Func):
    """A member of a record's JSON as text. Django's own transform takes a field called `2026` for an index."""

    output_field = TextField()

    def __init__(self, *path: str) -> None:
        super().__init__(F("data"))
        self.path = path

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> tuple[str, Any]:
        data, _ = compiler.compile(self.source_expressions[0])
        if connection.vendor == "postgresql":
            return f"({data} #>> %s)", [list(self.path)]
        path = "$" + "".join(f".{to_json(name)}" for name in self.path)
        if connection.vendor == "mysql":
            return f"JSON_UNQUOTE(JSON_EXTRACT({data}, %s))", [path]
        boolean = f"WHEN json_type({data}, %s) IN ('true', 'false') THEN json_type({data}, %s)"
        return f"(CASE {boolean} ELSE CAST(json_extract({data}, %s) AS TEXT) END)", [path] * 3


class _Number(Cast):
    """A cast that gives null for a text that is no number, as after an edit. PostgreSQL's own would fail."""

    def __init__(self, text: Func) -> None:
        super().__init__(text, FloatField())

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = r"substring(%(expressions)s from '^-?\d{1,200}(?:\.\d{1,200})?$')::double precision"
        return self.as_sql(compiler, connection, template=template, **extra)
