"""The first account, which is the administrator's.

Making it takes a code that only the operator can read. Trusting 127.0.0.1 would not do: behind a proxy, every request
comes from there.
"""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import salted_hmac

from pagelog.service.watches.owners import operator


def has_first_account() -> bool:
    return User.objects.filter(is_superuser=True).exclude(email="").exists()


def setup_code() -> str:
    """The code for the first sign-up. It comes from the operator's random password, so it works only once."""
    return salted_hmac("pagelog.claim", operator().password, algorithm="sha256").hexdigest()[:32]


def setup_link() -> str:
    return f"{settings.PAGELOG_BASE_URL}{reverse('account_signup')}?code={setup_code()}"


def reset_path() -> str:
    """The path that sets the administrator's password, for one who has lost it and has no mail server."""
    user = operator()
    arguments = [user_pk_to_url_str(user), default_token_generator.make_token(user)]
    return reverse("account_reset_password_from_key", args=arguments)
