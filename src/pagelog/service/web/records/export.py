"""Records as a file to download."""

import tempfile
from contextlib import ExitStack

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils.text import slugify

from pagelog.export import MEDIA_TYPES, write
from pagelog.service.models import StoredRecord, Watch
from pagelog.service.stored_records import typed_record
from pagelog.service.web import slow_requests
from pagelog.service.web.authenticated_request import AuthenticatedRequest


def download(request: AuthenticatedRequest, watch: Watch, rows: QuerySet[StoredRecord], format: str) -> FileResponse:
    """Export through a temporary file, so that a slow reader holds no thread and a failure sends no half file."""
    schema = watch.source.schema
    with slow_requests.slot(request.user), ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile())
        write(
            (typed_record(data, schema) for data in rows.values_list("data", flat=True).iterator()),
            schema,
            format,
            file,
        )
        file.seek(0)
        stack.pop_all()  # the response closes it
    name = f"{slugify(watch.name, allow_unicode=True) or 'records'}.{'txt' if format == 'table' else format}"
    return FileResponse(file, as_attachment=True, filename=name, content_type=MEDIA_TYPES[format])
