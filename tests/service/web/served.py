"""`pagelog serve` in a process of its own, as a person would start it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Served:
    url: str
    link: str  # to make the first account, or into the demo
    environment: dict
    output: str  # whole only once the server has stopped

    def pagelog(self, *arguments):
        """Another command, on the same home."""
        return self.python("-m", "pagelog", *arguments)

    def python(self, *arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=True).stdout


@contextmanager
def served(home, *flags, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PAGELOG_", "DJANGO_"))}
    environment |= {"PAGELOG_HOME": str(home), **variables}
    command = [sys.executable, "-m", "pagelog", "serve", "--port", "0", *flags]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        server = Served("", "", environment, "")
        try:
            while not (found := re.search(r"(?:the link in|The demo is at) (.+)", server.output)):
                line = child.stdout.readline()
                assert line, server.output
                server.output += line
            server.link = found[1] if "://" in found[1] else Path(found[1]).read_text().strip()
            server.url = server.link.partition("/accounts/")[0]
            yield server
        finally:
            child.terminate()
            server.output += child.communicate(timeout=60)[0]
            print(server.output)  # pytest shows it if the test fails
    assert child.returncode == 0, server.output
    assert "Traceback" not in server.output, server.output
