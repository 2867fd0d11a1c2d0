"""Reading the watches of urlwatch and changedetection.io."""

from pagelog.service.watch_files.importing.planning import plan_import

__all__ = ["plan_import"]
