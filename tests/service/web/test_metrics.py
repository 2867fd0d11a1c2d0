from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from pagelog.service import cluster
from pagelog.service.models import Watch

ODD = 'Ann\'s "lamps" \\ {x}'


def scraped(person):
    answer = Client().get("/metrics", headers={"Authorization": f"Bearer {person.token}"})
    assert answer["Content-Type"].startswith("text/plain; version=0.0.4")
    samples = (sample for family in text_string_to_metric_families(answer.text) for sample in family.samples)
    return {(each.name.removeprefix("pagelog_"), *sorted(each.labels.values())): each.value for each in samples}


def test_a_person_gets_only_their_own_watches(watch, ann, bob, clock):
    Watch.objects.update(name=ODD)
    own = scraped(ann)
    assert (own["watch_records", ODD], own["watch_status", ODD, "ok"], own["watch_status", ODD, "broken"]) == (6, 1, 0)
    assert own["watch_last_run_timestamp_seconds", ODD] == clock.now.timestamp()
    assert all(ODD in key for key in own) and scraped(bob) == {}


def test_the_administrator_gets_totals_that_name_nothing(watch, admin, clock):
    assert scraped(admin)["runs_last_hour", "baseline"] == 1
    clock.advance(hours=12, seconds=90)
    cluster.report_alive(3)
    totals = {key: value for key, value in scraped(admin).items() if value}
    assert totals == {
        ("workers",): 1,
        ("slots",): 3,
        ("watches_due",): 1,
        ("schedule_lag_seconds",): 90,
        ("watches", "ok"): 1,
        ("records",): 6,
    }


def test_metrics_are_not_public(watch, ann):
    assert Client().get("/metrics").status_code == 302
    assert Client().get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert "pagelog_watch_records" in ann.get("/metrics").text
