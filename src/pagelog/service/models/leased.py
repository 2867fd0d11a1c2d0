"""The columns of a row that one process at a time may work on."""

from django.db import models


class Leased(models.Model):
    fence = models.PositiveBigIntegerField(default=0)  # a fencing token: each lease raises it, which voids those before
    leased_until = models.DateTimeField(null=True, db_index=True)
    leased_by = models.CharField(max_length=300, blank=True)

    class Meta:
        abstract = True
