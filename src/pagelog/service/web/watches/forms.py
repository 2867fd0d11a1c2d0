"""The forms that make and change a watch."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from pagelog.crawling.address_files import parse_addresses
from pagelog.errors import UsageError
from pagelog.records.schema import Schema
from pagelog.service import schedules
from pagelog.service.web.forms import zones
from pagelog.service.web.records.fields import field_names
from pagelog.service.web.watches import rule_form

LARGEST_WRAPPER = 2**20
LARGEST_ADDRESS_FILE = 5 * 2**20
READINGS = {
    "": "What the page shows",
    "details": "Its list, and each record’s own page",
    "site": "Every product of this shop",
    "text": "Its text",
}
OFTEN = {
    "15m": "Every 15 minutes",
    "1h": "Every hour",
    "6h": "Every 6 hours",
    "12h": "Every 12 hours",
    "1d": "Every day",
    "1w": "Every week",
    "other": "Another schedule",
}


class UrlField(forms.CharField):
    def to_python(self, value: Any) -> str:
        text = super().to_python(value) or ""
        return f"https://{text}" if text and "://" not in text else text


class WrapperForm(forms.Form):
    upload = forms.FileField(label="A wrapper’s file", required=False, widget=forms.FileInput({"accept": ".elog,.xml"}))
    wrapper = forms.CharField(
        label="Or its text", required=False, strip=False, widget=forms.Textarea({"rows": 8, "wrap": "off"})
    )

    def wrapper_text(self) -> str | None:
        upload, text = self.cleaned_data["upload"], self.cleaned_data["wrapper"]
        if (upload.size if upload else len(text)) > LARGEST_WRAPPER:
            raise UsageError("A wrapper may have 1 MB at most.")
        try:
            text = upload.read().decode("utf-8-sig") if upload else text
        except UnicodeDecodeError:
            raise UsageError("The file is not UTF-8 text. Save it as UTF-8.") from None
        self.data = {name: self.data.get(name) for name in self.fields} | {"wrapper": text}  # a file is sent only once
        return text.replace("\r\n", "\n") if text.strip() else None


class ReadingForm(forms.Form):
    read = forms.ChoiceField(label="What to read", choices=READINGS, required=False)
    selector = forms.CharField(label="A CSS selector or an XPath", required=False, max_length=1000)

    def reading(self) -> dict[str, Any]:
        """The choice of what to read, as `editing.add` takes it. A selector means the text."""
        read, selector = self.cleaned_data["read"], self.cleaned_data["selector"]
        return {
            "details": read == "details",
            "site": read == "site",
            "text": selector if selector or read == "text" else None,
        }


class AddressForm(WrapperForm, ReadingForm):
    url = UrlField(
        label="The page’s address",
        widget=forms.TextInput({"autofocus": True, "inputmode": "url", "placeholder": "https://shop.example/lamps"}),
        required=False,
    )
    more = forms.CharField(
        label="Addresses, one on each line", required=False, widget=forms.Textarea({"rows": 5, "wrap": "off"})
    )
    address_file = forms.FileField(
        label="Or a file of them: text, CSV or Excel",
        required=False,
        widget=forms.FileInput({"accept": ".txt,.csv,.tsv,.xlsx"}),
    )

    def addresses(self) -> list[str]:
        data = self.cleaned_data
        urls = [*filter(None, [data["url"]]), *_addresses_in(data["more"])]
        if upload := data["address_file"]:
            if upload.size > LARGEST_ADDRESS_FILE:
                raise UsageError("A file of addresses may have 5 MB at most.")
            urls += parse_addresses(upload.read(), upload.name)
        if not urls:
            raise UsageError("Give the address of a page.")
        return urls


def _addresses_in(text: str) -> list[str]:
    return list(parse_addresses(text.encode(errors="replace"), "The list")) if text.strip() else []


class ColumnsForm(forms.Form):
    """Which of a list's columns to keep, under which names, and which make the key. A single record needs none."""

    key = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, error_messages={"required": "Tick the columns that tell records apart."}
    )

    def __init__(self, data: Any, names: Sequence[str], key: Sequence[str], editable: bool, single: bool) -> None:
        super().__init__(data, initial={"key": key})
        self.names, self.editable = names, editable
        self.fields["key"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if single:
            del self.fields["key"]
        for n, name in enumerate(names if editable else ()):
            keep = forms.CheckboxInput({"aria-label": f"Keep {name}"})
            rename = forms.TextInput({"aria-label": f"Name of {name}", "data-renames": name})
            self.fields[f"keep{n}"] = forms.BooleanField(required=False, initial=True, widget=keep)
            self.fields[f"name{n}"] = forms.CharField(required=False, initial=name, max_length=60, widget=rename)

    def columns(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"keep{n}"], self[f"name{n}"]) for n in range(len(self.names))]

    def chosen(self) -> tuple[dict[str, str], list[str]]:
        """The kept columns' new names, and the key under those names."""
        data = self.cleaned_data
        kept = {name: data.get(f"name{n}") or name for n, name in enumerate(self.names) if data.get(f"keep{n}", True)}
        key = data.get("key") or [name for name in self.initial["key"] if name in kept]
        if dropped := [name for name in key if name not in kept]:
            raise UsageError(f"The key needs the column {dropped[0]}. Keep it, or choose another key.")
        return kept, [kept[name] for name in key]


class WatchForm(forms.Form):
    """A watch's name, schedule and rules."""

    name = forms.CharField(max_length=100)
    often = forms.ChoiceField(label="Check", choices=OFTEN)
    schedule = forms.CharField(
        label="Interval or cron line", required=False, max_length=200, help_text="Such as 90m, or 30 7 * * mon-fri"
    )
    zone = forms.ChoiceField(label="Time zone of a cron line", choices=zones)
    events = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    joint = forms.ChoiceField(required=False, choices={"or": "any", "and": "all"})
    written = forms.CharField(
        label="More rules, one on each line",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": 'new and not title contains "used"'}),
    )

    def __init__(self, data: Any, schema: Schema, initial: Mapping[str, Any]) -> None:
        names, events = field_names(schema), rule_form.events_for(schema)
        schedule = initial.get("schedule", schedules.DEFAULT)
        timing = {"often": schedule, "schedule": ""} if schedule in OFTEN else {"often": "other"}
        ticked = rule_form.to_form(initial.get("rules") or ["new", "changed"], names, events)
        super().__init__(data, initial={**initial, **timing, **ticked})
        self.fields["events"].choices = events  # type: ignore[attr-defined]
        self.fields["joint"].widget.attrs["aria-label"] = "How many of the conditions must hold"
        choices = {"field": [("", "Choose a field"), *zip(names, names, strict=True)], "test": rule_form.TESTS}
        for n in range(rule_form.ROWS):
            for part in ("field", "test", "value"):
                field = forms.ChoiceField(choices=choices[part]) if part in choices else forms.CharField()  # type: ignore[arg-type]
                field.required = False
                field.widget.attrs["aria-label"] = f"{part.capitalize()} of condition {n + 1}"
                self.fields[f"{part}{n}"] = field

    def conditions(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}{n}"] for part in ("field", "test", "value")] for n in range(rule_form.ROWS)]

    def chosen(self, names: Mapping[str, str]) -> dict[str, Any]:
        data = self.cleaned_data
        if any(data[f"value{n}"] and not data[f"field{n}"] for n in range(rule_form.ROWS)):
            raise UsageError("A condition has a value but no field. Choose one, or empty the value.")
        if not (texts := rule_form.from_form(data, names)):
            raise UsageError("Choose at least one thing to be told of.")
        schedule = data["schedule"] if data["often"] == "other" else data["often"]
        return {"name": data["name"], "schedule": schedule, "zone": data["zone"], "rules": texts}


class SourceForm(forms.Form):
    url = UrlField(label="Address", required=False)
    urls = forms.CharField(
        label="Addresses, one on each line", required=False, widget=forms.Textarea({"rows": 5, "wrap": "off"})
    )
    key = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    max_pages = forms.IntegerField(label="Pages in a run, at most", required=False, min_value=1)
    keep_days = forms.IntegerField(label="Days of history", required=False, help_text="Empty keeps it all.")

    def __init__(self, data: Any, names: Sequence[str], initial: Mapping[str, Any], single: bool) -> None:
        super().__init__(data, initial=dict(initial))
        if initial["urls"]:
            del self.fields["url"]
        else:
            self.fields["urls"].label = "Further addresses, one on each line"
        self.fields["key"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if single:
            del self.fields["key"]

    def changes(self) -> dict[str, Any]:
        changes = {name: self.cleaned_data[name] for name in self.changed_data}
        if "urls" in changes:
            changes |= {"url": self.cleaned_data.get("url", ""), "urls": _addresses_in(changes["urls"])}
        return changes
