"""Alerts to chat and push services, through Apprise."""

import logging
import re
from collections.abc import Sequence
from typing import Any
from urllib.request import getproxies
from uuid import UUID

import apprise
from apprise.conversion import convert_between

from pagelog.errors import UsageError
from pagelog.service.alerts import formatting
from pagelog.service.alerts.errors import DeliveryError
from pagelog.service.alerts.socket_guard import guarded_sockets
from pagelog.service.models import Alert, Target

SECONDS = 30
TITLE_ROOM = 20  # for the marks that join the title to the body, where a service has no title of its own

# Other services and options read the server's files, or use its desktop, its log or its devices.
OPEN_SERVICES = frozenset([
    "bark", "barks", "discord", "form", "forms", "gchat", "gotify", "gotifys", "hassio", "hassios", "json", "jsons",
    "matrix", "matrixs", "mmost", "mmosts", "ntfy", "ntfys", "pbul", "pover", "rocket", "rockets", "signal", "signals",
    "slack", "tgram", "twilio", "workflow", "workflows", "xml", "xmls", "zulip",
])  # fmt: skip
OPEN_OPTIONS = frozenset([
    "auth", "botname", "channel", "channels", "format", "from", "group", "mode", "pass", "priority", "silent", "sound",
    "tags", "thread", "to", "token", "topic", "user",
])  # fmt: skip
_HOST = re.compile(r"(?<=[/@=])(?:[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*|\[[0-9a-f]*:[0-9a-f:]+\])(?=[:/?&]|$)")
_MENTION = re.compile(r"@(?=\w)|<(?=[!#@])")

logging.getLogger("apprise").propagate = False  # its messages quote URLs and tokens


def check_url(url: str, trusted: bool) -> None:
    scheme = url.partition("://")[0].lower()
    if not trusted:
        if scheme not in OPEN_SERVICES:
            raise UsageError(f"{scheme}:// cannot be used here. These can: {', '.join(sorted(OPEN_SERVICES))}.")
        options = {pair.partition("=")[0] for pair in re.split("[&;?]", url.partition("?")[2]) if pair}
        if not options <= OPEN_OPTIONS:
            raise UsageError(f"A target's URL may have only these options: {', '.join(sorted(OPEN_OPTIONS))}.")
    if _service(url) is None:
        raise UsageError(f"Apprise cannot read this {scheme}:// URL. Look up the service's form in Apprise's manual.")


def send_alerts(target: Target, alerts: Sequence[Alert], uid: UUID) -> None:
    typed = " ".join([target.url, *getproxies().values()]).lower().split() if target.trusted else []
    with guarded_sockets([host for url in typed for host in _HOST.findall(url)], SECONDS) as guard:
        service = _service(target.url)
        sent = service is not None and _notify(service, formatting.subject(target.watch.name, alerts), alerts)
    if guard.refused and not sent:
        raise DeliveryError(f"Refused: {guard.refused} is not a public address.", final=True)
    if guard.timed_out or not sent:
        raise DeliveryError(f"The service {'did not answer in time' if guard.timed_out else 'did not take it'}.")


def _service(url: str) -> Any:
    return apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(app_id="Pagelog", app_desc="Pagelog"))


def _notify(service: Any, subject: str, alerts: Sequence[Alert]) -> bool:
    """Call the service directly, because `Apprise.notify` may hand it to a thread whose sockets are not guarded."""
    text = apprise.NotifyFormat.TEXT
    title = formatting.truncate(_without_mentions(subject), service.title_maxlen or service.body_maxlen // 3)
    limit = room = service.body_maxlen - (0 if service.title_maxlen else len(title) + TITLE_ROOM)
    body = _without_mentions(formatting.summary(alerts, room))
    convert: Any = convert_between
    while room > TITLE_ROOM and len(convert(text, service.resolve_format(text), body)) > limit:
        room = room * 9 // 10  # escaping made it longer
        body = _without_mentions(formatting.summary(alerts, room))
    try:
        return bool(service.notify(body=body, title=title, body_format=text))
    except Exception:  # noqa: BLE001 - each of a hundred services fails in its own way, and may quote its URL
        return False


def _without_mentions(text: str) -> str:
    """Break up mentions, so that a page cannot call @everyone in a chat. Links keep their at-signs."""
    return re.sub(r"\S+", lambda word: word[0] if _is_link(word[0]) else _MENTION.sub("\\g<0>\u200b", word[0]), text)


def _is_link(word: str) -> bool:
    return bool(re.fullmatch(r"https?://[^<>]+", word)) and not re.search("@(everyone|here)", word)
