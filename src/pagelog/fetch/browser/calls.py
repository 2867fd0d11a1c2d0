"""A request that the browser wants to make, in the words of the DevTools protocol, and how much the page needs it."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Self

from pagelog.fetch.messages import Message, Response
from pagelog.page.urls import host_of

DATA = frozenset({"XHR", "Fetch"})
ASSETS = frozenset({"Script", "Stylesheet"})
UNSENT = frozenset({"Media", "Font", "TextTrack", "Prefetch", "Manifest", "Ping", "CSPViolationReport", "EventSource"})

# The transport sets these itself.
_NOT_SENT = frozenset({"Host", "Content-Length", "Connection", "Accept-Encoding", "User-Agent"})
_NOT_PASSED = frozenset({"content-encoding", "content-length", "transfer-encoding", "content-disposition"})
_REGISTRIES = frozenset({"ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"})  # as in co.uk


class Need(Enum):
    SURE = auto()  # if it fails, the page fails
    MAYBE = auto()  # if it fails, the page fails where nothing new came
    NONE = auto()  # it is not even waited for


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    kind: str
    frame: str
    message: Message
    redirected_from: str | None

    @classmethod
    def of(cls, event: dict[str, Any], max_bytes: int) -> Self:
        request = event["request"]
        headers = {name.title(): value for name, value in request["headers"].items() if name.title() not in _NOT_SENT}
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        message = Message(request["url"], max_bytes, request["method"], body or None, headers, relayed=True)
        return cls(
            event["requestId"], event["resourceType"], event["frameId"], message, event.get("redirectedRequestId")
        )

    @property
    def url(self) -> str:
        return self.message.url

    def answer(self, response: Response) -> dict[str, Any]:
        headers = [
            {"name": name, "value": line.encode(errors="replace").decode()}
            for name, value in response.headers.items()
            if name not in _NOT_PASSED
            for line in value.split("\n")
        ]
        body = b64encode(response.body).decode()
        fields = {"responseCode": response.status, "responsePhrase": "-", "responseHeaders": headers, "body": body}
        return {"requestId": self.id} | fields


def site_of(url: str) -> str:
    """Roughly the domain that was registered. It tells a site's own requests from its trackers', and guards nothing."""
    labels = host_of(url).split(".")
    if labels[-1].isdigit():
        return ".".join(labels)
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _REGISTRIES else labels[-2:])
