"""Reading a form's data, showing errors in it, and the choice of time zones."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.http import HttpRequest

from pagelog.errors import PagelogError
from pagelog.service.web.errors import NotAllowed, error_text


def post_data(request: HttpRequest) -> Any:
    """A form's data, or None if the form is only to be shown."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_in_form(form: forms.BaseForm) -> Iterator[None]:
    """Show an operation's error in the form, so that what was typed is not lost."""
    try:
        yield
    except NotAllowed:
        raise
    except PagelogError as error:
        form.add_error(None, error_text(error))


@cache
def zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones() - {"localtime", "Factory"})]
