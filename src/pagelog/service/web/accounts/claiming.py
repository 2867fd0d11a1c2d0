"""The first account, which is the administrator's.

Coming from 127.0.0.1 proves nothing: behind a proxy everybody does. So it takes a code that only the operator can read.
"""

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac


def is_claimed() -> bool:
    return User.objects.filter(is_superuser=True).exclude(email="").exists()


def claim_code() -> str:
    return salted_hmac("pagelog.claim", "", algorithm="sha256").hexdigest()[:32]
