"""What happens to a site or a watch while its products stay as they are. None of it is worth an alert on a record."""

from dataclasses import replace
from random import Random

from tests.fetch.server import Reply, redirect
from tests.simulation.site import LINK_FORMS, LIST, with_query
from tests.simulation.themes import THEMES


class Disturbance:
    """The site calls the hooks. Here each leaves things as they are."""

    standing = 0.0  # the share of episodes in which it holds from the first run to the last
    passing = True  # it may begin in any run
    lengths = (1, 2, 3, 4)  # in runs
    hides = False  # a person who looked at the site could see that it does not work

    def __init__(self, site, random):
        self.site, self.truth, self.words = site, site.truth, site.words
        self.random = Random(random.random())  # its own, so that what the watch fetches cannot alter what comes next
        self.runs_left = random.choice(self.lengths)
        self.begin()

    def __str__(self):
        return self.name

    def begin(self):
        pass

    def each_run(self):
        pass

    def end(self):
        pass

    def act(self, owner):
        """Before each run, once the site is set."""

    def before(self, page):
        """A page of the list is about to be drawn."""

    def instead(self, html, page):
        """Another reply for a page of the list, or None."""

    def order(self, numbers):
        return numbers

    def card(self, card, page, place):
        return card

    def markup(self, html, card):
        return html

    def pager_link(self, link):
        return link

    def detail(self, reply, number):
        return reply


class OnOnePage(Disturbance):
    """Replaces one page of the list."""

    hides, first_page = True, 1

    def begin(self):
        self.page = self.random.randint(self.first_page, max(self.first_page, self.site.last_page))
        self.form = self.random.choice(self.forms)

    def __str__(self):
        return f"{self.name}({self.form}, page {self.page})"

    def instead(self, html, page):
        return self.reply(html) if page == self.page else None


class Notice(OnOnePage):
    name, forms = "notice", ("outage", "error")

    def reply(self, html):
        return self.site.theme.notice_page(getattr(self.words, self.form))


class Cut(OnOnePage):
    name, forms = "cut", ("status 200",)

    def each_run(self):
        self.share = self.random.random()

    def reply(self, html):
        body = html.rstrip().encode()
        return Reply(body[: int(len(body) * self.share)])


class FirstPageAgain(OnOnePage):
    name, forms, first_page = "page-1-again", ("redirect", "repeat"), 2

    def reply(self, html):
        return redirect(LIST) if self.form == "redirect" else self.site.list_page(1)


class Blocked(OnOnePage):
    name, forms = "blocked", ("captcha 200", "captcha 403", "denied 200", "denied 403")

    def reply(self, html):
        kind, status = self.form.split()
        if kind == "captcha":
            title, body = "norrow.example", f'<p>{self.words.captcha}</p><form method="post"><input name="a"></form>'
        else:
            title, body = "Access denied", f"<p>This request was turned away.</p><p>Ref. {self.site.token()}</p>"
        page = f'<html><head><meta charset="utf-8"><title>{title}</title></head><body><h1>{title}</h1>{body}</body>'
        return Reply(f"{page}</html>", int(status))


class ServerError(OnOnePage):
    name, forms = "5xx", (500, 502, 503)

    def reply(self, html):
        return Reply(f"<html><body><h1>{self.form}</h1></body></html>", self.form)


class Shift(Disturbance):
    """A product of the first page is sold, or one is added there, just before a later page is fetched."""

    name = "shift"

    def each_run(self):
        self.page, self.sold = self.random.randint(2, max(2, self.site.last_page)), self.random.random() < 0.6

    def before(self, page):
        if page != self.page or page > self.site.last_page:
            return
        self.page = None
        if self.sold:
            self.truth.happen("gone", self.random.choice(self.truth.listed[: self.site.setup.page_size]))
        else:
            self.truth.happen("new", 0)
        self.site.moments.append(self.truth.offers())
        self.site.hides_list = True


class OnSomeProducts(Disturbance):
    hides, forms = True, ("",)

    def begin(self):
        listed = self.truth.listed
        self.numbers = self.random.sample(listed, min(self.random.randint(1, 3), len(listed) // 4))
        self.form = self.random.choice(self.forms)

    def __str__(self):
        return f"{self.name}({' '.join(map(str, [self.form, *self.numbers])).strip()})"


class DeadDetails(OnSomeProducts):
    name, forms = "dead-details", (200, 404)

    def act(self, owner):
        # Not only when they are fetched: a watch need not ask for a detail page in every run.
        if "getDocument(S, X)" in owner.watch.source.wrapper_text:
            self.site.hidden.update(self.numbers)

    def detail(self, reply, number):
        return Reply(self.site.theme.notice_page(self.words.error), self.form) if number in self.numbers else reply


class UnreadablePrice(OnSomeProducts):
    name, forms = "unreadable", ("NaN", "{{ price }}", "--,--")

    def card(self, card, page, place):
        if card.number not in self.numbers or not card.price:
            return card
        self.site.hidden.add(card.number)
        return replace(card, price=self.form, was="")


class OtherMarkup(OnSomeProducts):
    name = "other-markup"

    def markup(self, html, card):
        if card.number not in self.numbers:
            return html
        self.site.hides_list = True
        return self.site.theme.featured_card(card)


class Reordering(Disturbance):
    name = "reorder"

    def each_run(self):
        self.salt = self.random.random()

    def order(self, numbers):
        return sorted(numbers, key=lambda number: Random(number + self.salt).random())


class Ticking(Disturbance):
    """It is there from the start, or no wrapper would have a field for it."""

    name, standing, passing = "ticking", 0.25, False

    def card(self, card, page, place):
        return replace(card, age=self.words.ago(self.truth.hour - self.truth.products[card.number].added))


class Parameters(Disturbance):
    name, standing = "parameters", 0.15

    def begin(self):
        made_up = "".join(self.random.choices("bcdfgjklvwxz", k=3))
        forms = ["sid={visit}", "token={own}", "_pos={place}&_sid={visit}&_ss=r", made_up + "={own}"]
        self.form = self.random.choice([*forms, made_up + "={visit}"])

    def __str__(self):
        return f"{self.name}({self.form})"

    def card(self, card, page, place):
        query = self.form.format(visit=self.site.token(), own=self.site.token(card.number), place=place)
        return replace(card, link=with_query(card.link, query))

    def pager_link(self, link):
        return with_query(link, f"sid={self.site.token()}") if self.form.startswith("sid") else link


class SignedImages(Disturbance):
    name, standing = "signed-images", 0.1

    def card(self, card, page, place):
        expires = 1_800_000_000 + 3600 * self.truth.hour
        return replace(card, image=f"{card.image}?expires={expires}&signature={self.site.token(card.number)}")


class PageInLinks(Disturbance):
    name, standing = "page-in-links", 0.1

    def begin(self):
        self.in_path = self.random.random() < 0.3

    def card(self, card, page, place):
        return replace(card, link=f"/from/{page}{card.link}" if self.in_path else with_query(card.link, f"pg={page}"))


class NewLinks(Disturbance):
    name, lengths = "new-links", (1,)

    def begin(self):
        self.site.link_form = self.random.choice([form for form in LINK_FORMS if form != self.site.link_form])


class NewTheme(Disturbance):
    name, lengths = "new-theme", (1,)

    def begin(self):
        self.other = self.random.choice([theme for theme in THEMES if theme is not type(self.site.theme)])(self.words)

    def each_run(self):
        self.site.theme, self.other = self.other, self.site.theme


class Flipping(NewTheme):
    name, lengths = "flipping", (2, 4, 4)


class Edit(Disturbance):
    lengths = (1,)

    def act(self, owner):
        if owner.sees_working_list():
            self.edit(owner)


class EditedKey(Edit):
    name = "edit-key"

    def edit(self, owner):
        owner.edit_key(self.random)


class EditedWrapper(Edit):
    name = "edit-wrapper"

    def edit(self, owner):
        self.random.choice([owner.add_field, owner.rename_field, owner.discover])()


class Paused(Disturbance):
    name, owner = "paused", None

    def act(self, owner):
        self.owner = owner
        owner.pause()

    def end(self):
        self.owner.resume()


DISTURBANCES = {
    kind.name: kind
    for kind in (
        *(Notice, Cut, FirstPageAgain, Blocked, ServerError, Shift, DeadDetails, UnreadablePrice, OtherMarkup),
        *(Reordering, Ticking, Parameters, SignedImages, PageInLinks, NewLinks, NewTheme, Flipping),
        *(EditedKey, EditedWrapper, Paused),
    )
}
