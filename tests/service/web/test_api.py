import json
from decimal import Decimal

import pytest
from django.test import Client

from pagelog.practice import wrapper_text
from pagelog.service import jobs
from tests.fetch.server import Server
from tests.service.web.people import run


def test_the_schema_and_the_health_check_are_public(db):
    assert {"/api/watches", "/api/search", "/api/shops"} <= set(Client().get("/api/openapi.json").json()["paths"])
    assert Client().get("/healthz").json() == {"database": True, "worker": False}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic YTpi", "Bearer é"])
def test_a_wrong_token_is_no_token(db, header):
    answer = Client().get("/api/watches", headers={"Authorization": header})
    assert (answer.status_code, answer["WWW-Authenticate"]) == (401, "Bearer")


def test_from_a_preview_to_a_records_history(ann, shop, clock):
    preview = ann.api("post", "/previews", {"url": shop.url}).json()
    assert preview["lists"][0]["count"] == 6
    shape = {"columns": {"title": "name", "price": "price", "link": "link"}, "key": ["link"]}
    wrapper = ann.api("post", f"/previews/{preview['id']}/wrapper", shape).json()["wrapper"]
    path = f"/watches/{ann.watch(shop.url, wrapper=wrapper, rules=['price < 20']).pk}"
    shop.set_price("LW-101", "18.10")
    assert ann.api("post", f"{path}/run").json()["running"]
    jobs.tick()

    answer = ann.api("get", f"{path}/records", where=["price < 20", "name contains lamp"], sort="price")
    (found,) = json.loads(answer.content, parse_float=Decimal)["items"]
    assert str(found["record"]["price"]["amount"]) == "18.10" and set(found["record"]) == {"name", "price", "link"}
    versions = ann.api("get", f"{path}/records/{found['id']}/versions").json()["items"]
    assert [(version["kind"], version["record"]["price"]["amount"]) for version in versions] == [
        ("changed", 18.1),
        ("baseline", 48),
    ]
    assert [alert["old"]["price"]["amount"] for alert in ann.api("get", f"{path}/alerts").json()["items"]] == [48]
    assert [hit["id"] for hit in ann.api("get", "/search", q="lamp", max=20).json()["items"]] == [found["id"]]
    runs = ann.api("get", f"{path}/runs", size=1).json()
    assert (runs["items"][0]["changed"], runs["more"]) == (1, True)
    assert len(b"".join(ann.api("get", f"{path}/export").streaming_content).splitlines()) == 6
    assert [ann.api("post", f"{path}/{verb}").json()["status"] for verb in ("pause", "resume")] == ["paused", "ok"]
    assert ann.api("delete", path).status_code == 204 and ann.api("get", "/watches").json()["items"] == []


def test_targets_keep_their_secrets_and_failures_are_listed(ann, watch, shop, monkeypatch):
    path = f"/watches/{watch.pk}"
    with Server({}) as receiver:
        monkeypatch.setenv("PAGELOG_ALLOW_HOSTS", f"{shop.url} {receiver.url('/')}")
        added = ann.api("post", f"{path}/targets", {"url": receiver.url("/S3CRET"), "secret": "S3CRET"})
        shop.set_price("LW-101", "18.00")
        run(watch)
        answers = [added, ann.api("post", f"{path}/test"), ann.api("get", f"{path}/unsent"), ann.get(f"{path}/alerts")]
        assert not any("S3CRET" in answer.text for answer in answers)
        assert "404" in answers[1].json()[0]["error"] and "404" in answers[2].json()["items"][0]["error"]
        receiver.routes["/S3CRET"] = "ok"
        ann.api("post", f"{path}/retry")
        jobs.tick()
    assert ann.api("get", f"{path}/unsent").json()["items"] == []
    ann.api("delete", f"{path}/targets/{added.json()['id']}")
    assert ann.api("get", f"{path}/targets").json()["items"] == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("patch", "/watches/{}", {"nmae": "x"}, 422),
        ("patch", "/watches/{}", {"name": "a\0b"}, 422),
        ("patch", "/watches/{}", {"name": "\ud800"}, 422),
        ("patch", "/watches/{}", {"name": " "}, 400),
        ("patch", "/watches/{}", {"rules": ["price <"]}, 400),
        ("patch", "/watches/{}", {"schedule": "often"}, 400),
        ("patch", "/watches/{}", {"keep_days": 10**30}, 400),
        ("patch", "/watches/{}", {"url": "http://[bad"}, 400),
        ("patch", "/watches/{}", {"wrapper": "<ONTOLOGY"}, 400),
        ("patch", "/watches/{}", "{not json", 400),
        ("post", "/watches/{}/accept", None, 400),
        ("post", "/watches/{}/wrappers/7/restore", None, 400),
        ("post", "/watches/{}/targets", {"url": "nonsense"}, 400),
        ("post", "/shops", {"name": "x", "url": "http://[{query}", "example": "x"}, 400),
        ("patch", "/account", {"zone": "../etc"}, 400),
        ("patch", "/account", {"pace": "never"}, 422),
        ("get", "/watches/{}/records?where=price", None, 400),
        ("get", "/watches/{}/records?size=0", None, 422),
        ("get", "/search?min=NaN", None, 422),
        ("get", f"/watches/{10**30}", None, 404),
        ("get", "/nothing", None, 404),
    ],
)
def test_a_wrong_request_gets_a_reason(ann, shop, method, path, body, status):
    watch = ann.api("post", "/watches", {"name": "Shop", "url": shop.url, "wrapper": wrapper_text()}).json()["id"]
    answer = ann.api(method, path.format(watch), body)
    assert (answer.status_code, bool(answer.json()["detail"])) == (status, True)
