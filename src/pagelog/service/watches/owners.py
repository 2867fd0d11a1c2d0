"""The account that owns the command line's watches."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User


def operator() -> User:
    """The administrator. Until someone signs up it is an account with no password, which the first person becomes."""
    if first := User.objects.filter(is_superuser=True).order_by("pk").first():
        return first
    defaults = {"is_superuser": True, "is_staff": True, "password": make_password(None)}
    return User.objects.get_or_create(username="admin", defaults=defaults)[0]
