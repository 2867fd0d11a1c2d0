"""Alerts as JSON, in one POST."""

import hmac
from collections.abc import Sequence
from uuid import UUID

from pagelog.fetch import FetchError, Settings
from pagelog.fetch.sync import send
from pagelog.records.values import to_json
from pagelog.service.alerts.errors import DeliveryError
from pagelog.service.alerts.formatting import as_json
from pagelog.service.models import Alert, Target

GONE_FOR_GOOD = 410


def send_alerts(target: Target, alerts: Sequence[Alert], uid: UUID) -> None:
    body = to_json({"watch": target.watch.name, "alerts": [as_json(alert) for alert in alerts]}).encode()
    headers = {"Content-Type": "application/json", "X-Pagelog-Delivery": str(uid)}
    if target.secret:
        headers["X-Pagelog-Signature"] = "sha256=" + hmac.new(target.secret.encode(), body, "sha256").hexdigest()
    limits = Settings().allowing(target.url) if target.trusted else Settings()
    try:
        send(target.url, limits, method="POST", body=body, headers=headers)
    except FetchError as error:
        final = error.kind == "refused" or error.status == GONE_FOR_GOOD
        raise DeliveryError(f"The webhook failed: {error.reason}", final) from None
