"""Mail goes only to an address that has agreed to it, and stops when it says so."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from pagelog.errors import UsageError
from pagelog.service.alerts.targets import TargetSpec, add_target
from pagelog.service.models import Delivery, Target, Watch
from pagelog.service.models.alerts import new_token
from pagelog.service.web import quotas
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.models import Profile


def public_url(request: HttpRequest, path: str) -> str:
    return f"{settings.PAGELOG_BASE_URL or request.build_absolute_uri('/').removesuffix('/')}{path}"


def is_confirmed(user: User) -> bool:
    return bool(EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True).exists())


def mail_targets(user: User) -> QuerySet[Target]:
    """A person's mail targets that were made in the app, without those from the command line."""
    return Target.objects.filter(watch__owner=user, kind=Target.Kind.MAIL, trusted=False)


def subscribe(request: AuthenticatedRequest, watch: Watch, url: str, secret: str = "") -> Target:
    """Add a target, or ask again for one that has not agreed."""
    target = add_target(watch, TargetSpec(url, secret, digest=Profile.of(request.user).pace != Profile.Pace.INSTANT))
    if target.confirmed:
        return target
    if target.address.lower() != request.user.email.lower():
        _invite(request, target)
    elif is_confirmed(request.user):
        target.confirmed = True
        target.save(update_fields=["confirmed"])
    return target


def _invite(request: AuthenticatedRequest, target: Target) -> None:
    """Ask an address to agree. The mail holds none of the account holder's words, so it is of no use for spam."""
    if not settings.PAGELOG_EMAIL_URL:
        raise UsageError("This server has no mail server, so the address cannot be asked to agree.")
    quotas.throttle(request, "invite", target.address.lower())
    context = {"asker": request.user.email, "link": public_url(request, reverse("subscribe", args=[target.token]))}
    try:
        get_adapter(request).render_mail("account/email/invitation", target.address, context).send()
    except OSError:
        raise UsageError("The address could not be asked to agree, because the mail was not sent.") from None


def sent_with(target: Target) -> QuerySet[Target]:
    """The targets that one mail stands for: a digest gathers all of a person's watches."""
    if target.digest:
        return mail_targets(target.watch.owner).filter(url__iexact=target.url)
    return Target.objects.filter(pk=target.pk)


def stop(target: Target) -> None:
    pks = list(sent_with(target).values_list("pk", flat=True))
    Target.objects.filter(pk__in=pks).update(confirmed=False)
    Delivery.objects.filter(target__in=pks).exclude(state=Delivery.State.SENT).delete()


def start(target: Target) -> None:
    Target.objects.filter(pk__in=list(sent_with(target).values_list("pk", flat=True))).update(confirmed=True)


def on_confirmed(email_address: Any, **_: Any) -> None:
    mail_targets(email_address.user).filter(url__iexact=f"mailto:{email_address.email}").update(confirmed=True)


def on_changed(user: User, from_email_address: Any, to_email_address: Any, **_: Any) -> None:
    """Move a person's alerts to their new address, which has just been confirmed."""
    if from_email_address and from_email_address.email != to_email_address.email:
        new = f"mailto:{to_email_address.email}"
        old = mail_targets(user).filter(url__iexact=f"mailto:{from_email_address.email}")
        old.filter(watch__in=list(mail_targets(user).filter(url__iexact=new).values_list("watch", flat=True))).delete()
        for target in old:
            target.url, target.token = new, new_token()  # the old mailbox's unsubscribe links must stop working
            target.save(update_fields=["url", "token"])
