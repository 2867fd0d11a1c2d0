from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from pagelog.service.jobs import worker_alive


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse({"database": True, "worker": worker_alive()})
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
