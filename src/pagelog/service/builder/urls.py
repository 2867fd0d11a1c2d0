"""The routes under /builder/."""

from django.urls import include, path

from pagelog.service.builder.views import assets, ending, opening, screen

of_a_draft = [
    path("act", screen.act, name="builder-act"),
    path("tree", screen.tree),
    path("records", screen.records),
    path("frame", assets.frame),
    path("assets/<key>", assets.asset, name="builder-asset"),
    path("wrapper", ending.download),
    path("export", ending.export),
    path("save", ending.save),
    path("watch", ending.watch, name="builder-watch"),
    path("remove", opening.remove, name="builder-remove"),
]
urlpatterns = [
    path("", opening.start, name="builder"),
    path("<int:work>/", screen.screen, name="builder-screen"),
    path("<int:work>/", include(of_a_draft)),
]
