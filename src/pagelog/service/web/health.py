from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from pagelog.service.web.models import Site


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Site.get()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True})
