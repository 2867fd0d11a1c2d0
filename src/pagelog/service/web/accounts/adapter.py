"""Where Pagelog's accounts differ from django-allauth's."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.app_settings import EmailVerificationMethod
from allauth.account.stages import EmailVerificationStage
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest

from pagelog.service.web.accounts.first_account import has_first_account
from pagelog.service.web.models import Site

UNSENT = "The mail could not be sent. The administrator should check PAGELOG_EMAIL_URL."


def signup_is_open() -> bool:
    """Whether anyone may sign up. After the first account that needs a mail server, to confirm addresses."""
    return not has_first_account() or bool(settings.PAGELOG_EMAIL_URL and Site.get().signup_open)


class Verification(EmailVerificationStage):  # type: ignore[misc]
    """The administrator gets in unconfirmed, since the mail server may be missing or wrong."""

    def handle(self) -> Any:
        if self.login.user and self.login.user.is_superuser:
            method = EmailVerificationMethod
            self.login.email_verification = method.OPTIONAL if settings.PAGELOG_EMAIL_URL else method.NONE
        return super().handle()


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return signup_is_open()

    def new_user(self, request: HttpRequest) -> User:
        return getattr(request, "claimed", None) or User()

    def get_login_stages(self) -> list[str]:
        ours = f"{__name__}.{Verification.__name__}"
        return [ours if stage.endswith(".EmailVerificationStage") else stage for stage in super().get_login_stages()]

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return _at_base(super().get_email_confirmation_url(request, emailconfirmation))

    def get_reset_password_from_key_url(self, key: str) -> str:
        return _at_base(super().get_reset_password_from_key_url(key))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            if settings.PAGELOG_EMAIL_URL:
                super().send_mail(template_prefix, email, context | {"base_url": settings.PAGELOG_BASE_URL})
                return
        except OSError:
            pass
        messages.error(self.request, UNSENT)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **more: Any
    ) -> None:
        if not message_template.endswith(("/logged_in.txt", "/logged_out.txt")):  # the page shows as much
            super().add_message(request, level, message_template, *args, **more)


def _at_base(url: str) -> str:
    """Move a URL to PAGELOG_BASE_URL. Behind a proxy, the request's own scheme and host may not be public."""
    return settings.PAGELOG_BASE_URL + urlsplit(url).path if settings.PAGELOG_BASE_URL else url
