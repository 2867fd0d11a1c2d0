"""What the pages' forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import HttpRequest

from pagelog.errors import PagelogError
from pagelog.service.web.errors import NotAllowed, in_words


def sent(request: HttpRequest) -> Any:
    """A form's data, or None if the form is only to be shown."""
    return request.POST if request.method == "POST" else None


@contextmanager
def reported(form: forms.BaseForm) -> Iterator[None]:
    """An operation's refusal becomes the form's error, so what was typed is not lost."""
    try:
        yield
    except NotAllowed:
        raise
    except PagelogError as error:
        form.add_error(None, in_words(error))


@cache
def zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones() - {"localtime", "Factory"})]
