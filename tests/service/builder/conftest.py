import os

# Only the views use the test's database, so the rest would be the same again on another one.
if os.environ.get("PAGELOG_TEST_DATABASE", "sqlite") != "sqlite":
    collect_ignore = [
        f"test_{name}.py" for name in ("browser", "clicks", "dispatch", "editing", "local_drafts", "pages")
    ]
