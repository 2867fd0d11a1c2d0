import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import pagelog.service.models.alerts
import pagelog.service.models.exact


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Host",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255, unique=True)),
                ("holder", models.CharField(blank=True, max_length=400)),
                ("successor", models.CharField(blank=True, max_length=400)),
                ("held_until", models.FloatField(default=0)),
                ("started_at", models.FloatField(default=0)),
                ("paused_until", models.FloatField(default=0)),
                ("closed_until", models.DateTimeField(db_index=True, null=True)),
                ("closed_status", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Setting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=50, unique=True)),
                ("value", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("leased_until", models.DateTimeField(db_index=True, null=True)),
                ("leased_by", models.CharField(blank=True, max_length=300)),
                ("url", models.TextField()),
                ("host", models.CharField(blank=True, max_length=255)),
                ("params", models.JSONField(default=dict)),
                ("shared", models.CharField(max_length=32, null=True, unique=True)),
                ("wrapper_text", models.TextField()),
                ("key", models.JSONField(default=dict)),
                ("options", models.JSONField(default=dict)),
                ("secrets", models.JSONField(default=dict)),
                ("cookies", models.JSONField(default=list)),
                ("refusal", models.TextField(blank=True)),
                ("keep_days", models.PositiveIntegerField(null=True)),
                ("trusted", models.BooleanField(default=False)),
                ("allowed_hosts", models.JSONField(default=list)),
                ("database_url", models.TextField(blank=True)),
                ("table", models.CharField(blank=True, max_length=100)),
                (
                    "health",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("ok", "Ok"),
                            ("partial", "Partial"),
                            ("failing", "Failing"),
                            ("broken", "Broken"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("partial_runs", models.PositiveIntegerField(default=0)),
                ("interrupted", models.PositiveIntegerField(default=0)),
                ("last_run_at", models.DateTimeField(null=True)),
                ("count", models.PositiveIntegerField(default=0)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("has_baseline", models.BooleanField(default=False)),
                ("edited", models.BooleanField(default=False)),
                ("seen_empty", models.BooleanField(default=False)),
                ("tables_behind", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Target",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fence", models.PositiveBigIntegerField(default=0)),
                ("leased_until", models.DateTimeField(db_index=True, null=True)),
                ("leased_by", models.CharField(blank=True, max_length=300)),
                (
                    "kind",
                    models.CharField(
                        choices=[("mail", "Mail"), ("webhook", "Webhook"), ("apprise", "Apprise")], max_length=10
                    ),
                ),
                ("url", models.TextField()),
                ("secret", models.TextField(blank=True)),
                ("trusted", models.BooleanField(default=False)),
                ("confirmed", models.BooleanField(default=True)),
                ("digest", models.BooleanField(default=False)),
                (
                    "token",
                    models.CharField(default=pagelog.service.models.alerts.new_token, max_length=32, unique=True),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255, unique=True)),
                ("slots", models.PositiveIntegerField(default=0)),
                ("terms", models.JSONField(default=dict)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="SavedPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("good", models.BooleanField(default=False)),
                ("request", models.JSONField()),
                ("url", models.TextField()),
                ("headers", models.JSONField(default=dict)),
                ("digest", models.CharField(blank=True, max_length=32)),
                ("body", models.BinaryField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="pagelog.source"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(db_index=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("baseline", "Baseline"),
                            ("unchanged", "Unchanged"),
                            ("changed", "Changed"),
                            ("partial", "Partial"),
                            ("failed", "Failed"),
                            ("broken", "Broken"),
                        ],
                        max_length=10,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("problems", models.JSONField(default=list)),
                ("repaired", models.BooleanField(default=False)),
                ("pages", models.PositiveIntegerField(default=0)),
                ("count", models.PositiveIntegerField(default=0)),
                ("new", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                ("gone", models.PositiveIntegerField(default=0)),
                ("back", models.PositiveIntegerField(default=0)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="pagelog.source"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("digest", models.CharField(max_length=32)),
                (
                    "data",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder, encoder=pagelog.service.models.exact.Encoder
                    ),
                ),
                ("checksum", models.CharField(max_length=64)),
                ("unread", models.JSONField(default=list)),
                ("first_seen_at", models.DateTimeField()),
                ("changed_at", models.DateTimeField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("words", models.TextField()),
                ("price", models.FloatField(null=True)),
                ("currency", models.CharField(blank=True, max_length=16)),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="pagelog.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("held", "Held"), ("sent", "Sent"), ("failed", "Failed")],
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField()),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField()),
                ("sent_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="pagelog.run"
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="pagelog.target"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("baseline", "Baseline"),
                            ("new", "New"),
                            ("changed", "Changed"),
                            ("gone", "Gone"),
                            ("back", "Back"),
                            ("revised", "Revised"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "data",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder, encoder=pagelog.service.models.exact.Encoder
                    ),
                ),
                ("fields", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="pagelog.storedrecord"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("rules", models.JSONField(default=list)),
                ("schedule", models.CharField(max_length=200)),
                ("zone", models.CharField(max_length=64)),
                ("paused", models.BooleanField(default=False)),
                ("next_run_at", models.DateTimeField(db_index=True)),
                ("warned", models.CharField(blank=True, max_length=10)),
                ("created_at", models.DateTimeField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to="pagelog.source"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="target",
            name="watch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="targets", to="pagelog.watch"
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("changed", "Changed"),
                            ("gone", "Gone"),
                            ("back", "Back"),
                            ("broken", "Broken"),
                            ("repaired", "Repaired"),
                            ("recovered", "Recovered"),
                            ("test", "Test"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                ("link", models.TextField(blank=True)),
                (
                    "old",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder,
                        encoder=pagelog.service.models.exact.Encoder,
                        null=True,
                    ),
                ),
                (
                    "new",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder,
                        encoder=pagelog.service.models.exact.Encoder,
                        null=True,
                    ),
                ),
                ("fields", models.JSONField(default=list)),
                ("message", models.TextField(blank=True)),
                ("created_at", models.DateTimeField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="pagelog.run"
                    ),
                ),
                (
                    "watch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="pagelog.watch"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WrapperVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("key", models.JSONField(default=dict)),
                ("origin", models.CharField(max_length=10)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("current", "Current"),
                            ("earlier", "Earlier"),
                            ("proposed", "Proposed"),
                            ("refused", "Refused"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "sample",
                    models.JSONField(
                        decoder=pagelog.service.models.exact.Decoder,
                        default=list,
                        encoder=pagelog.service.models.exact.Encoder,
                    ),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="wrappers", to="pagelog.source"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="storedrecord",
            index=models.Index(fields=["source", "id"], name="record_by_source"),
        ),
        migrations.AddIndex(
            model_name="storedrecord",
            index=models.Index(fields=["price"], name="record_by_price"),
        ),
        migrations.AddIndex(
            model_name="storedrecord",
            index=models.Index(fields=["currency", "price"], name="record_by_currency"),
        ),
        migrations.AddConstraint(
            model_name="storedrecord",
            constraint=models.UniqueConstraint(fields=("source", "digest"), name="one_record_for_a_key"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "next_attempt_at"], name="delivery_by_time"),
        ),
        migrations.AddConstraint(
            model_name="watch",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="one_watch_name"),
        ),
        migrations.AddConstraint(
            model_name="wrapperversion",
            constraint=models.UniqueConstraint(fields=("source", "number"), name="one_wrapper_number"),
        ),
    ]
