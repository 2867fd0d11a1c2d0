"""The tables of drafts, their undo steps and their cached pages."""

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from pagelog.service.models.alerts import new_token


class Draft(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    title = models.CharField(max_length=200)
    url = models.TextField(blank=True)
    render = models.BooleanField(default=False)
    offline = models.BooleanField(default=False)
    token = models.CharField(max_length=32, default=new_token)  # part of the URLs of its styles and images
    step = models.PositiveIntegerField(default=0)  # the current step; later ones can be redone
    edited_at = models.DateTimeField()

    def get_absolute_url(self) -> str:
        return reverse("builder-screen", args=[self.pk])


class Step(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    state = models.TextField()  # JSON

    class Meta:
        constraints = [models.UniqueConstraint(fields=["draft", "number"], name="builder_one_step")]


class KeptPage(models.Model):
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="+")
    key = models.TextField()
    url = models.TextField(blank=True)
    charset = models.TextField(blank=True)
    body = models.BinaryField()  # compressed
