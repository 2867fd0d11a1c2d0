"""Short ways to load records and to read the tables back."""

from dataclasses import astuple

from pagelog.export.tables import Load
from pagelog.records.schema import Field, Schema
from pagelog.records.wrapper import Found
from tests.servers import query


def item(*fields, key=("sku",), name="item"):
    return Schema((Field(name, fields=(Field("sku", count="one"), *fields), key=key),))


def unsure(record, *unknown):
    return Found(record, None, frozenset(unknown))


def load(url, schema, records, complete=True, remove_gone=False, problems=(), **options):
    with Load(url, schema, **options) as loading:
        for record in records:
            loading.add(record if isinstance(record, Found) else Found(record, "https://shop.example/"))
        return loading.commit(complete, remove_gone, problems)


def counts(report):
    """Added, changed, unchanged and removed."""
    return {name: astuple(one) for name, one in report.tables.items()}


def rows(url, table, *columns):
    names = ", ".join('"' + column.replace('"', '""') + '"' for column in columns)
    return sorted(query(url, f'SELECT {names} FROM "{table}"'), key=repr)


def children(url, table, column):
    """The SKU of each child's item, and the child's value, in the lists' order."""
    return query(
        url, f'SELECT sku, c."{column}" FROM item JOIN {table} c ON c._parent = item._id ORDER BY sku, _position'
    )


def layout(url):
    """Each table's columns."""
    if url.startswith("sqlite"):
        sql = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    else:
        schema = "'public'" if url.startswith("postgresql") else "DATABASE()"
        sql = f"SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = {schema}"
    tables = {}
    for table, column in query(url, sql):
        tables.setdefault(table, set()).add(column)
    return tables
