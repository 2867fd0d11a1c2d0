"""Adding the fields of detail pages to a list's wrapper."""

import json
import re
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

import pagelog
from pagelog import Money, PagelogError
from pagelog.learning.discovery import with_details
from tests.learning import detail_sites as sites
from tests.learning.detail_sites import BASE, UNSAMPLED, crawl, fetcher, framed

SITE = sites.woocommerce() | sites.shopify() | sites.greenhouse() | sites.events() | sites.recipes() | sites.blog()
BY_HAND = """% Mine.
page(S, X) <- getDocument(S = $1, X)
job(S, X)  <- page(_, S), subelem(S, css(".opening"), X)
text(S, X) <- job(_, S), subelem(S, css(".location"), X)
detail(S, X) <- job(_, S), subelem(S, .a, X)
@rename detail: "Where to"
@field detail: url
"""


def extended(path, site=SITE, wrapper=None):
    page = fetcher(site)(BASE + path)
    return with_details(wrapper or pagelog.discover(page)[0], page, fetcher(site))


def added(path, site=SITE):
    """The new fields of each record, but the main text."""
    listed = pagelog.discover(page := fetcher(site)(BASE + path))[0].extract(page)[0]
    records = crawl(extended(path, site), site, path)
    return [{name: value for name, value in one.items() if name not in (*listed, "text")} for one in records]


def pounds(amount):
    return Money(Decimal(amount), "GBP")


def test_a_shop_gains_roles_and_labels_that_hold_outside_the_sample():
    records = added("/shop/")
    first = {"brand": None, "sku": "H-000", "gtin": None, "variants": []}
    assert records[0] == first | {"weight": "1.5 kg", "material": "Oak", "origin": "Wales", "category": "Kitchen"}
    assert records[UNSAMPLED]["weight"] is None  # and not the footer's
    assert [(one["sku"], one["in_stock"]) for one in records[UNSAMPLED]["variants"]] == [
        ("H-2-S", True),
        ("H-2-L", False),
    ]


def test_a_json_list_gains_a_price_that_holds_in_a_sale():
    wrapper = extended("/search.json")
    reduced = '<dt>Sale price</dt><dd class="price-item--sale">£15.00</dd><dt>Regular price</dt><dd><s>£20.00</s></dd>'
    site = SITE | {
        "/products/oak-stool": re.sub("(?s)<dt>Regular.*?</dd>", reduced, SITE["/products/oak-stool"]).replace(
            "2000", "1500"
        )
    }
    first = crawl(wrapper, site, "/search.json")[0]
    assert (first["price"], first["old_price"], first["height"], first["care"]) == (
        pounds(15),
        pounds(20),
        "30 cm",
        "Wipe clean",
    )
    assert "regular_price" not in first
    assert len(first["variants"]) == 2


def test_a_job_has_its_own_values_and_not_the_frames_or_a_similar_jobs():
    assert added("/jobs/")[UNSAMPLED] == {
        "company": "Harbour & Co",
        "location_type": None,
        "employment_type": ["FULL_TIME"],
        "salary": pounds("40002.5"),
        "max_salary": pounds(60000),
        "salary_period": "YEAR",
        "posted": date(2026, 3, 3),
        "closing_date": None,
        "team": "Revenue",
        "phone": None,
    }


def test_an_event_is_told_from_the_others_that_its_page_declares():
    assert added("/events/")[UNSAMPLED] == {
        "start_date": datetime.fromisoformat("2026-06-12T19:30+01:00"),
        "end_date": datetime.fromisoformat("2026-06-12T22:00+01:00"),
        "status": "EventCancelled",
        "venue": "Bath Hall",
        "address": "3 Quay Street, Bath",
        "price": pounds("12.50"),
        "availability": None,
        "doors": "Gate 2",
    }


def test_a_recipe_in_microdata():
    assert added("/recipes/")[UNSAMPLED] == {
        "ingredients": ["3 eggs", "Salt"],
        "instructions": ["Beat the eggs.", "Bake."],
        "servings": "4",
        "total_time": timedelta(minutes=80),
        "rating": None,
        "ratings": None,
    }


def test_a_post_gains_neither_its_date_again_nor_the_slogan_nor_a_comment():
    assert added("/blog/")[1] == {"author": ["Ben Roe"], "updated": None, "section": ["Brand"]}


def test_a_hand_written_wrapper_keeps_its_text_and_its_names():
    wrapper = extended("/jobs/", wrapper=pagelog.compile(BY_HAND))
    first = crawl(wrapper, SITE, "/jobs/")[0]
    assert wrapper.source.startswith(BY_HAND)
    assert (first["text"], first["Where to"], first["title"]) == ("Leeds", f"{BASE}/jobs/400", "Data Engineer")
    assert "Data Engineer is what this page is about" in first["detail_text"]
    assert "schema.org's JobPosting.baseSalary" in wrapper.explain()


@pytest.mark.parametrize("path", ["/shop/", "/jobs/", "/events/"])
def test_a_second_time_adds_nothing(path):
    once = extended(path)
    assert extended(path, wrapper=once).source == once.source


def test_a_title_that_the_list_cuts_short_is_added():
    site = SITE | {"/jobs/": re.sub(r"\w\w</a><br>", "…</a><br>", SITE["/jobs/"])}
    assert added("/jobs/", site)[0]["detail_title"] == "Data Engineer"


def test_a_label_takes_the_name_of_a_field_that_the_site_does_not_declare():
    site = {path: text.replace("Team:", "Salary:") for path, text in SITE.items()}
    assert added("/jobs/", site)[0]["salary"] == "Platform"


def test_json_detail_pages():
    pages = {
        f"/jobs/{400 + at}": json.dumps({"title": name, "pay": {"min": 10 * at}}) for at, name in enumerate(sites.JOBS)
    }
    assert added("/jobs.json", SITE | pages)[3] == {"pay_min": 30}


def test_other_pages_take_the_place_of_those_that_fail():
    site = {path: text for path, text in SITE.items() if not re.fullmatch("/jobs/40[013468]", path)}
    assert 'label("Team")' in extended("/jobs/", site).source


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"/jobs/": re.sub(r'href="/jobs/\d+"', 'href="#"', SITE["/jobs/"])}, "The records have no link"),
        ({"/jobs/": framed("Jobs", "")}, "finds no record"),
        ({}, "No detail page could be read. Tried 9"),
        ({f"/jobs/{400 + at}": framed("Log in", "<h1>Log in</h1>") for at in range(9)}, "show nothing that the list"),
    ],
)
def test_it_says_why_there_are_no_details(changed, message):
    with pytest.raises(PagelogError, match=message):
        extended("/jobs/", {"/jobs/": SITE["/jobs/"]} | changed, pagelog.compile(BY_HAND))


def test_a_products_label_that_only_sounds_like_a_price_is_kept():
    site = {path: text.replace("<th>Weight", "<th>Total weight") for path, text in SITE.items()}
    assert added("/shop/", site)[0]["total_weight"] == "1.5 kg"
