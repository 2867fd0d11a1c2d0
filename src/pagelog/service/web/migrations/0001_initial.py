import datetime

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import pagelog.service.models.alerts
import pagelog.service.models.exact


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pagelog", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Site",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("signup_open", models.BooleanField(default=False)),
                ("most_watches", models.PositiveIntegerField(default=50)),
                ("most_pages", models.PositiveIntegerField(default=200)),
                ("least_minutes", models.PositiveIntegerField(default=15)),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("params", models.JSONField(default=dict)),
                ("options", models.JSONField(default=dict)),
                ("secrets", models.JSONField(default=dict)),
                ("trusted", models.BooleanField(default=False)),
                ("title", models.TextField(blank=True)),
                (
                    "lists",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder, encoder=pagelog.service.models.exact.Encoder
                    ),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "token",
                    models.CharField(default=pagelog.service.models.alerts.new_token, max_length=32, unique=True),
                ),
                (
                    "watch",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="pagelog.watch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("leased_until", models.DateTimeField(db_index=True, null=True)),
                ("leased_by", models.CharField(blank=True, max_length=300)),
                ("zone", models.CharField(default="UTC", max_length=64)),
                (
                    "pace",
                    models.CharField(
                        choices=[
                            ("instant", "At once"),
                            ("hourly", "An hourly digest"),
                            ("daily", "A daily digest"),
                            ("weekly", "A weekly digest"),
                        ],
                        default="instant",
                        max_length=10,
                    ),
                ),
                ("at", models.TimeField(default=datetime.time(8, 0))),
                ("weekday", models.PositiveSmallIntegerField(default=1)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Shop",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("url", models.TextField()),
                ("wrapper_text", models.TextField()),
                ("key", models.JSONField(default=list)),
                ("public", models.BooleanField(default=False)),
                ("removed", models.BooleanField(default=False)),
                ("edited_at", models.DateTimeField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SavedSearch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("query", models.CharField(max_length=200)),
                (
                    "watch",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="pagelog.watch",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="web.shop"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
    ]
