from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pagelog", "0003_evidence")]

    operations = [
        migrations.AddField("storedrecord", "addresses", models.JSONField(null=True)),
        migrations.CreateModel(
            name="Address",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("has_baseline", models.BooleanField(default=False)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("misses", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("source", models.ForeignKey("pagelog.source", models.CASCADE, related_name="addresses")),
            ],
        ),
    ]
