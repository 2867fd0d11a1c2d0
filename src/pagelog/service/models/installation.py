"""The state that the processes of one installation share."""

from django.db import models


class Setting(models.Model):
    """A value that is made once, and is then the same on every machine."""

    name = models.CharField(max_length=50, unique=True)
    value = models.TextField()


class Worker(models.Model):
    """A process that runs what is due, or serves the web app. It is alive while it keeps `seen_at` fresh."""

    name = models.CharField(max_length=255, unique=True)
    slots = models.PositiveIntegerField(default=0)  # none, if it only serves
    terms = models.JSONField(default=dict)  # digests of the settings that all must agree on
    seen_at = models.DateTimeField()


class Host(models.Model):
    """Who may send requests to a host now, who is next, and how long it wants to be left alone."""

    name = models.CharField(max_length=255, unique=True)
    holder = models.CharField(max_length=400, blank=True)
    successor = models.CharField(max_length=400, blank=True)

    # In seconds since 1970, as they are slept for.
    held_until = models.FloatField(default=0)
    started_at = models.FloatField(default=0)  # of the last holder's last request
    paused_until = models.FloatField(default=0)

    # For a wait that is too long to sleep through within a run.
    closed_until = models.DateTimeField(null=True, db_index=True)
    closed_status = models.PositiveSmallIntegerField(default=0)
