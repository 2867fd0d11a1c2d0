"""The key that signs sessions and links. It is kept in the database, so every machine and every backup has it."""

import hashlib
import os

from django.conf import settings

from pagelog.service.cluster import shared_random_value


def adopt_secret_key() -> None:
    """Set SECRET_KEY and the cookies' names. Call it before anything is signed."""
    settings.SECRET_KEY = key = os.environ.get("PAGELOG_SECRET_KEY") or shared_random_value("secret-key")
    # Cookies ignore ports, so two installations on one machine need names of their own.
    installation = hashlib.sha256(f"cookie {key}".encode()).hexdigest()[:8]
    settings.SESSION_COOKIE_NAME = f"pagelog_session_{installation}"
    settings.CSRF_COOKIE_NAME = f"pagelog_csrf_{installation}"
