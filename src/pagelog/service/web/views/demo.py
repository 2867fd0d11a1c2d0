from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from pagelog.service.models import Watch
from pagelog.service.watches.states import request_run
from pagelog.service.web.authenticated_request import AuthenticatedRequest


@require_POST
def act(request: AuthenticatedRequest) -> HttpResponse:
    """Change the practice shop, and make the watches due."""
    if not (demo := settings.PAGELOG_DEMO):
        raise Http404
    if "redesign" in request.POST:
        demo.shop.redesigned = not demo.shop.redesigned
        messages.info(request, "Every tag and class in the shop has changed. Now see the watch repair itself.")
    else:
        item = demo.cut_a_price()
        messages.info(request, f"The shop now asks £{item.price} for “{item.name}”. The watch is having a look.")
    watches = list(Watch.objects.filter(owner=request.user, paused=False).order_by("pk"))
    for watch in watches:
        request_run(watch)
    return redirect("watch", watches[0].pk) if watches else redirect("home")
