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
        reports = os.environ.get("SQUADLS_TEST_REPORTS")
        if not reports:
            return
        try:
            name = os.path.join(reports, os.urandom(8).hex() + ".events")
            self.file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        except OSError:
            return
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
        if len(output) > 4000:
            output = output[:2000] + output[-2000:]
        try:
            write(self.file, (dumps(dict(event, output=output)) + "\n").encode())
        except Exception:
            pass

    def close(self) -> None:
        os.environ.update(self.hidden)
        try:
            os.close(self.file)
        except OSError:
            pass
        self.file = -1
