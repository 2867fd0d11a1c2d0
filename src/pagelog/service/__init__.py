"""The Django project: watches, their history, alerts and workers. Call `startup.start` before importing the rest."""
