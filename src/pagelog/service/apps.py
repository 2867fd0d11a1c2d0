from django.apps import AppConfig


class Core(AppConfig):
    name = "pagelog.service"
    label = "pagelog"
