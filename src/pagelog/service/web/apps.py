from django.apps import AppConfig


class Web(AppConfig):
    name = "pagelog.service.web"
    label = "web"
