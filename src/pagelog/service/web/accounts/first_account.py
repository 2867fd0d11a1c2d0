"""The first account, which is the administrator's.

Coming from 127.0.0.1 proves nothing: behind a proxy everybody does. So it takes a code that only the operator can read.
"""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import salted_hmac

from pagelog.service.watches.owners import operator


def is_claimed() -> bool:
    return User.objects.filter(is_superuser=True).exclude(email="").exists()


def claim_code() -> str:
    """An unusable password is random, so a code that was used is void even if that account is deleted."""
    return salted_hmac("pagelog.claim", operator().password, algorithm="sha256").hexdigest()[:32]


def claim_link() -> str:
    return f"{settings.PAGELOG_BASE_URL}{reverse('account_signup')}?code={claim_code()}"


def reset_path() -> str:
    """For an administrator who has lost the password and has no mail server."""
    user = operator()
    arguments = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
    return reverse("account_reset_password_from_key", args=arguments)
