from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pagelog", "0001_initial")]

    operations = [migrations.AddField(model_name="run", name="hints", field=models.JSONField(default=dict))]
