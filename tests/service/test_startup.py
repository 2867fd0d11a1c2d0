import pytest
from django.core.management import call_command

from pagelog.errors import UsageError
from pagelog.service.settings import database
from pagelog.service.watches.owners import operator


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "pagelog", "--check", "--dry-run", verbosity=0)


def test_the_operator_is_made_once_and_cannot_log_in(db):
    assert operator() == operator()
    assert operator().is_superuser and not operator().has_usable_password()


@pytest.mark.parametrize(
    ("url", "engine"),
    [
        (None, "sqlite3"),
        ("sqlite:////data/pagelog.db", "sqlite3"),
        ("postgres://u:p@db/pagelog", "postgresql"),
        ("postgresql+psycopg://u:p@db/pagelog", "postgresql"),
        ("mariadb://u:p@db/pagelog", "mysql"),
    ],
)
def test_database_urls(url, engine):
    assert database(url)["ENGINE"] == f"django.db.backends.{engine}"


def test_an_unknown_database_is_refused_without_its_password():
    with pytest.raises(UsageError, match="must start with") as refusal:
        database("oracle://u:hunter2@db/x")
    assert "hunter2" not in str(refusal.value)
