"""The routes under /builder/."""

from django.urls import include, path

from pagelog.service.builder.views import assets, output, screen, start

draft_routes = [
    path("act", screen.act, name="builder-act"),
    path("tree", screen.tree),
    path("records", screen.records),
    path("frame", assets.frame),
    path("assets/<key>", assets.asset, name="builder-asset"),
    path("wrapper", output.download),
    path("export", output.export),
    path("save", output.save),
    path("watch", output.watch, name="builder-watch"),
    path("remove", start.remove, name="builder-remove"),
]
urlpatterns = [
    path("", start.start, name="builder"),
    path("<int:work>/", screen.screen, name="builder-screen"),
    path("<int:work>/", include(draft_routes)),
]
