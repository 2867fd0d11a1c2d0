"""The forms for sites that need a browser or a login."""

from collections.abc import Mapping
from typing import Any

from django import forms

from pagelog.fetch import Settings
from pagelog.fetch.login.account import secret_names
from pagelog.page.templates import placeholders
from pagelog.records.wrapper import Login
from pagelog.service.models import Source
from pagelog.service.models.sources import compiled

LONGEST = 1000


class RenderForm(forms.Form):
    render = forms.BooleanField(  # type: ignore[assignment]  # Django moves fields out of the class, so the method stays
        label="Load it in a browser, and let its scripts fill it", required=False
    )
    scroll = forms.BooleanField(label="Scroll down until nothing new comes", required=False)
    click = forms.CharField(
        label="A button for more",
        required=False,
        max_length=LONGEST,
        help_text="Such as button.more, or text=Load more",
    )
    wait_for = forms.CharField(label="Wait for", required=False, max_length=LONGEST, help_text="A CSS selector")
    ignored_requests = forms.CharField(
        label="Requests that may fail",
        required=False,
        max_length=LONGEST,
        help_text="Parts of URLs, with spaces between",
    )

    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        chosen = {name: options[name] for name in ("render", "scroll", "click", "wait_for") if name in options}
        ignored = " ".join(options.get("ignored_requests", ()))
        initial = chosen | {"ignored_requests": ignored} if Settings(**chosen).renders else {}
        super().__init__(data, initial=initial | {"render": bool(initial)})

    @property
    def is_open(self) -> bool:
        return any(field.value() for field in self)

    def options(self) -> dict[str, Any]:
        """The new options, or none if unchanged. Any choice turns the browser on, unless its box was just cleared."""
        if not self.has_changed():
            return {}
        data = self.cleaned_data
        render = data["render"] if self.initial["render"] else True
        return data | {"render": render, "ignored_requests": data["ignored_requests"].split()}


class LoginForm(forms.Form):
    """What a wrapper's `@login` asks for. It has no fields for any other wrapper, and never shows a password."""

    def __init__(self, data: Any, text: str | None, source: Source | None = None) -> None:
        super().__init__(data)
        login = compiled(text).login if text and not (source and source.shared) else None
        self._params: dict[str, str] = source.params if source else {}
        secrets = source.secrets if source else {}
        for name in _parameters(login):
            self.fields[f"param-{name}"] = forms.CharField(
                label=name, max_length=LONGEST, initial=self._params.get(name), required=name not in self._params
            )
        for name in secret_names(login):
            self.fields[f"secret-{name}"] = forms.CharField(
                label=name,
                max_length=LONGEST,
                strip=False,
                required=name not in secrets,
                help_text="Empty keeps the one that is stored." if name in secrets else "",
                widget=forms.PasswordInput({"autocomplete": "new-password"}),
            )

    def given(self) -> dict[str, Any]:
        """The params and the secrets, each only if there is something new."""
        params, secrets = self._params | self._typed("param-"), self._typed("secret-")
        return ({"params": params} if params != self._params else {}) | ({"secrets": secrets} if secrets else {})

    def _typed(self, prefix: str) -> dict[str, str]:
        typed = self.cleaned_data.items()
        return {name.removeprefix(prefix): value for name, value in typed if value and name.startswith(prefix)}


def _parameters(login: Login | None) -> list[str]:
    texts = [login.url, *(value for _, value in login.fields if isinstance(value, str))] if login else []
    return [name for text in texts for name in placeholders(text)]
