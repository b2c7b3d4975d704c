"""Writes the events that events.go reads."""

import os
from json import dumps
from os import write  # Tests may replace what is in os.

HOOKS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Run:
    """Until it is closed, no other runner is recorded, in this process or in one that it starts."""

    def __init__(self, runner: str) -> None:
        self.file = -1
        self.hidden = {}
        self.has_failure = self.goes_on = False
        reports = os.environ.get("SQUADLS_TEST_REPORTS")
        if not reports:
            return
        try:
            name = os.path.join(reports, os.urandom(8).hex() + ".events")
            self.file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        except OSError:
            return
        self.marker = os.path.join(reports, "go-on")
        self.goes_on = os.path.exists(self.marker)
        self.write(runner=runner)
        self.hide("SQUADLS_TEST_REPORTS", "")
        self.hide("NODE_OPTIONS", os.environ.get("NODE_OPTIONS", "").replace(os.environ.get("SQUADLS_NODE_OPTION", ""), "").strip())
        self.hide("SQUADLS_NODE_OPTION", "")
        for name in "PATH", "PYTHONPATH":
            folders = os.environ.get(name, "").split(os.pathsep)
            self.hide(name, os.pathsep.join(f for f in folders if not f.startswith(HOOKS)))

    def hide(self, name: str, rest: str) -> None:
        if name in os.environ:
            self.hidden[name] = os.environ.pop(name)
        if rest:
            os.environ[name] = rest

    def write(self, output: str = "", **event: str) -> None:
        if self.file < 0:
            return
        self.has_failure = self.has_failure or event.get("status") in ("failed", "unbuilt")
        if len(output) > 4000:
            output = output[:2000] + output[-2000:]
        try:
            write(self.file, (dumps(dict(event, output=output)) + "\n").encode())
        except Exception:
            pass

    def hides_failure(self) -> bool:
        """Says whether the runner is to end as if all had passed, and notes that it has."""
        if not (self.goes_on and self.has_failure):
            return False
        with open(self.marker, "a") as marker:
            marker.write("\n")
        return True

    def close(self) -> None:
        os.environ.update(self.hidden)
        try:
            os.close(self.file)
        except OSError:
            pass
        self.file = -1
