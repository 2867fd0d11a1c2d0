"""The operator's headers, cookies and password. They go to trusted origins and nowhere else."""

from base64 import b64encode

from pagelog.fetch.settings import Settings
from pagelog.fetch.urls import SiteAddress


class Credentials:
    def __init__(self, settings: Settings) -> None:
        given = {name.title(): value for name, value in settings.headers} | _authorization(settings.auth)
        if settings.cookies:
            pairs = [f"{name}={value}" for name, value in settings.cookies]
            given["Cookie"] = "; ".join(filter(None, [given.get("Cookie"), *pairs]))
        self._by_origin = dict.fromkeys((site.origin for site in settings.origins), given)
        self._by_origin |= {site.origin: given | _authorization(site.login) for site in settings.origins if site.login}

    def headers_for(self, site: SiteAddress) -> dict[str, str]:
        return self._by_origin.get(site.origin, {}) | _authorization(site.login)


def _authorization(login: tuple[str, str] | None) -> dict[str, str]:
    return {"Authorization": f"Basic {b64encode(':'.join(login).encode()).decode()}"} if login else {}
