"""A watch's alerts, its targets and its feed."""

from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field

from pagelog.service.alerts.formatting import as_json
from pagelog.service.web.alerts import consent, feeds
from pagelog.service.web.api.schemas import Given, Line, Page, Paging
from pagelog.service.web.authenticated_request import Visit
from pagelog.service.web.watches import operations

router = Router()


class AlertOut(BaseModel):
    id: str
    kind: str
    key: str | None
    old: dict[str, Any] | None
    new: dict[str, Any] | None
    message: str = ""
    created_at: datetime


class NewTarget(Given):
    url: Line
    secret: Line | None = Field(None, description="It signs a webhook.")


class TargetOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    kind: str
    label: str = Field(description="The URL without the parts that may be secret.")
    confirmed: bool
    digest: bool


class Tested(BaseModel):
    target: TargetOut
    error: str | None


class UnsentOut(Tested):
    model_config = ConfigDict(from_attributes=True)

    state: str
    attempts: int
    created_at: datetime


class FeedOut(BaseModel):
    url: str


@router.get("/watches/{int:watch}/alerts", response=Page[AlertOut])
def list_alerts(request: Visit, watch: int, paging: Query[Paging]) -> Any:
    alerts = operations.own(request, watch).alerts.order_by("-pk")
    return paging.of(alerts, lambda alert: as_json(alert) | {"created_at": alert.created_at})


@router.get("/watches/{int:watch}/targets", response=Page[TargetOut])
def list_targets(request: Visit, watch: int, paging: Query[Paging]) -> Any:
    return paging.of(operations.own(request, watch).targets.order_by("pk"), TargetOut.model_validate)


@router.post("/watches/{int:watch}/targets", response={201: TargetOut})
def add_target(request: Visit, watch: int, new: NewTarget) -> Any:
    """A mail address that is not the account's own is asked to agree first."""
    return Status(201, consent.subscribe(request, operations.own(request, watch), **new.given()))


@router.delete("/watches/{int:watch}/targets/{int:target}", response={204: None})
def remove_target(request: Visit, watch: int, target: int) -> None:
    get_object_or_404(operations.own(request, watch).targets, pk=target).delete()


@router.post("/watches/{int:watch}/test", response=list[Tested])
def send_test(request: Visit, watch: int) -> Any:
    results = operations.send_test(request, operations.own(request, watch))
    return [{"target": target, "error": error} for target, error in results]


@router.get("/watches/{int:watch}/unsent", response=Page[UnsentOut])
def list_unsent(request: Visit, watch: int, paging: Query[Paging]) -> Any:
    return paging.of(operations.unsent(operations.own(request, watch)), UnsentOut.model_validate)


@router.post("/watches/{int:watch}/retry", response={204: None})
def retry_unsent(request: Visit, watch: int) -> None:
    operations.retry(request, operations.own(request, watch))


@router.get("/watches/{int:watch}/feed", response=FeedOut)
def show_feed(request: Visit, watch: int) -> Any:
    return {"url": feeds.feed_url(request, operations.own(request, watch))}


@router.delete("/watches/{int:watch}/feed", response={204: None})
def revoke_feed(request: Visit, watch: int) -> None:
    feeds.revoke(operations.own(request, watch))
