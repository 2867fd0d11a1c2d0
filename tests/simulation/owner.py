"""The person who has the watch. They look at the site only when an alert has told them of trouble."""

from collections import Counter

from django.contrib.auth.models import User

from pagelog.errors import PagelogError
from pagelog.service.runs.runner import run_now
from pagelog.service.watches import editing, repairs
from pagelog.service.watches.previews import preview
from tests.simulation.scoring import Told, number_of, shows
from tests.simulation.site import LIST

FETCHING = {"trusted": True, "options": {"tries": 1, "delay": 0}}
NOTICES = ("broken", "repaired", "recovered")


def written_wrapper(site, ages):
    """A wrapper as a person writes it, with the theme's selectors."""
    setup, theme = site.setup, site.theme
    item, title, price, stock, sku, age, onward = theme.selectors
    if setup.pager == "counter":
        lines = [f'page(S, X) <- getDocument(S = url("{site.url(LIST)}?page={{N}}"), X), counter(N, 1, 1)']
    else:
        lines = [
            "page(S, X) <- getDocument(S = $1, X)",
            "page(S, X) <- next(_, S), getDocumentOfHref(S, X)",
            f'next(S, X) <- page(_, S), subelem(S, css("{onward}"), X)',
            "@hide next",
        ]
    texts = {"title": title, "price": price, "in_stock": not setup.details and stock}
    texts |= {"sku": setup.skus and sku, "added": ages and age}
    lines += [f'item(S, X) <- page(_, S), subelem(S, css("{item}"), X)']
    lines += [f'{name}(S, X) <- item(_, S), subelem(S, css("{css}"), X)' for name, css in texts.items() if css]
    lines += ['link(S, X) <- item(_, S), subatt(S, css("a:has(img), h3 a"), href, X)']
    if setup.details:
        lines += [
            "detail(S, X) <- link(_, S), getDocument(S, X)",
            f'in_stock(S, X) <- detail(_, S), subelem(S, css("{theme.detail_stock}"), X)',
        ]
    lines += ["@key item: link", "@field link: url", "@field price: money optional", "@field in_stock: bool optional"]
    return "\n".join(lines) + "\n"


class Owner:
    def __init__(self, site, rules, wrapper, shared):
        self.site, self.url = site, site.url(LIST)
        self.acts, self.notices, self.log = Counter(), Counter(), []
        self.warned, self.warned_in_run, self.last_alert = False, 0, 0
        self.readable = [site.theme.name]  # the themes that the watch has shown, or been told, how to read
        choices = {"wrapper": wrapper, "share": f"shop {site.setup.seed}" if shared else None, **FETCHING}
        self.watch = editing.add(self._account("owner"), "shop", self.url, rules=rules, **choices)
        self.other_watch = shared and editing.add(self._account("other"), "shop", self.url, rules=["new"], **choices)

    def _account(self, role):
        return User.objects.create(username=f"{role}-{self.site.setup.seed}-{User.objects.count()}")

    def run(self):
        run = run_now(self.other_watch if self.watch.paused else self.watch)
        self.watch.refresh_from_db()
        return run

    def read_alerts(self):
        """The alerts on records since the last call. Notices are counted."""
        told = []
        for alert in self.watch.alerts.filter(pk__gt=self.last_alert).order_by("pk"):
            self.last_alert = alert.pk
            if alert.kind in NOTICES:
                self.notices[alert.kind] += 1
                self.warned, self.warned_in_run = alert.kind == "broken", self.site.truth.run
                self.log.append(f"notice {alert.kind}: {alert.message}")
            else:
                told.append(Told(alert.kind, alert.old, alert.new, tuple(alert.fields)))
        return told

    def sees_working_site(self):
        return not any(disturbance.hides for disturbance in self.site.disturbances)

    def sees_working_list(self):
        return self.sees_working_site() and bool(self.site.truth.listed)

    def respond(self, troubled):
        """Do what a warning asks for. True if that was to confirm an empty list, which the owner follows by a run."""
        if not self.warned or self.watch.paused:
            return False
        if proposal := repairs.proposal(self.watch):
            self._answer(proposal.sample)
        elif troubled and self.sees_working_list() and self.site.truth.run > self.warned_in_run:
            self.discover()
        elif troubled and self.sees_working_site() and not self.site.truth.listed and self.watch.source.count:
            return self._try("confirm", lambda: editing.confirm(self.watch))
        return False

    def _answer(self, sample):
        def is_right(record):
            offers = [moment.get(number_of(record)) for moment in self.site.moments]
            return any(offer and shows(record, offer) for offer in offers)

        if sample and all(map(is_right, sample)) and self._try("accept", lambda: repairs.accept(self.watch)):
            self.readable = [self.site.theme.name]
        else:
            self._try("refuse", lambda: repairs.refuse(self.watch))

    def discover(self):
        if self._try("discover", lambda: self._edit(wrapper=preview(self.url, **FETCHING).wrapper.source)):
            self.readable = [self.site.theme.name]

    def edit_key(self, random):
        source = self.watch.source
        names = {field.name for field in source.schema.kinds[0].fields}
        # By the title alone, a newcomer with the title of a product that has gone would rightly be that product.
        keys = [["link"], ["sku"], ["title", "link"]] + [["title"]] * (not self.site.setup.late_twins)
        if keys := [key for key in keys if names.issuperset(key) and key not in source.key.values()]:
            key = random.choice(keys)
            self._try("edit key", lambda: self._edit(key=key), ", ".join(key))

    def add_field(self):
        name, record = f"picture{self.site.truth.run}", self.watch.source.schema.kinds[0].name
        self._append("add field", f'{name}(S, X) <- {record}(_, S), subatt(S, css("img"), src, X)\n@field {name}: url')

    def rename_field(self):
        if "@rename title" not in self.watch.source.wrapper_text:
            self._append("rename field", '@rename title: "name"')

    def pause(self):
        editing.pause(self.watch)
        self.watch.refresh_from_db()

    def resume(self):
        editing.resume(self.watch)
        self.watch.refresh_from_db()

    def _append(self, act, lines):
        self._try(act, lambda: self._edit(wrapper=f"{self.watch.source.wrapper_text}\n{lines}\n"))

    def _edit(self, **changes):
        editing.edit(self.watch, trusted=True, **changes)
        self.readable = self.readable[-1:]

    def _try(self, act, action, detail=""):
        try:
            action()
        except PagelogError as error:
            self.acts[f"{act} (turned down)"] += 1
            self.log.append(f"owner: {act} {detail} was turned down: {error.message}")
            return False
        self.acts[act] += 1
        self.log.append(f"owner: {act} {detail}")
        return True
