from typing import Any

from django.db import migrations, models


def mark_revisions(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("pagelog", "Version").objects.using(schema_editor.connection.alias)
    versions.filter(kind="revised").update(by_edit=True)


class Migration(migrations.Migration):
    dependencies = [("pagelog", "0002_run_hints")]

    operations = [
        migrations.AddField("source", "windowed", models.BooleanField(default=False)),
        migrations.AddField("source", "doubts", models.JSONField(default=list)),
        migrations.AddField("source", "tables_failures", models.PositiveIntegerField(default=0)),
        migrations.AddField("source", "tables_error", models.TextField(blank=True)),
        migrations.AddField("source", "precedent", models.JSONField(default=dict)),
        migrations.AddField("source", "varying", models.JSONField(default=dict)),
        migrations.AddField("source", "two_layouts", models.BooleanField(default=False)),
        migrations.AddField("source", "lost_fields", models.JSONField(default=list)),
        migrations.AddField(
            "savedpage",
            "layout",
            models.CharField(
                max_length=10,
                default="current",
                choices=[("current", "Current"), ("other", "Other"), ("proposed", "Proposed")],
            ),
        ),
        migrations.AddField("storedrecord", "read_at", models.DateTimeField(null=True)),
        migrations.AddField("version", "by_edit", models.BooleanField(default=False)),
        migrations.AddField("watch", "notices", models.JSONField(default=list)),
        migrations.AddField("watch", "missed_from", models.BigIntegerField(null=True)),
        migrations.AddField("watch", "missed_records", models.JSONField(default=list)),
        migrations.RunPython(mark_revisions, migrations.RunPython.noop),
    ]
