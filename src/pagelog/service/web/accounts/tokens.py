"""API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from pagelog.service.web import quotas
from pagelog.service.web.models import Token

NOTED_EVERY = timedelta(minutes=10)  # so that reading through the API seldom writes


def issue(user: User, name: str) -> tuple[Token, str]:
    """Make a token. Returns it with its text, which is not stored."""
    quotas.check_count(Token.objects.filter(owner=user).count(), "tokens")
    text = f"pagelog_{secrets.token_urlsafe(32)}"
    return Token.objects.create(owner=user, name=name, digest=_digest(text), created_at=timezone.now()), text


def user_of(text: str) -> User | None:
    token = Token.objects.filter(digest=_digest(text), owner__is_active=True).select_related("owner").first()
    if token and (token.used_at is None or timezone.now() - token.used_at > NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.owner if token else None


def _digest(text: str) -> str:
    """Hash a token. The text is long and random, so a slow hash would add nothing."""
    return hashlib.sha256(text.encode()).hexdigest()
