"""A pytest plugin. PYTEST_DONT_REWRITE keeps pytest from warning that it is already imported."""

import os
from typing import Any, Iterator

from pluggy import HookimplMarker
from squadls_events import Run

hookimpl = HookimplMarker("pytest")


def install(config_module: Any) -> None:
    # PYTEST_PLUGINS would stop pytest wherever a script sets another PYTHONPATH.
    config_module.default_plugins += (__name__,)


@hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    run = Run("pytest")
    if run.file >= 0:
        early_config.add_cleanup(run.close)
        early_config.pluginmanager.register(Recorder(run))
    outcome = yield
    if outcome.excinfo:
        run.write(status="unbuilt", output=str(outcome.excinfo[1]))


class Recorder:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.root = ""
        self.would_stop = self.has_unbuilt = False

    def pytest_sessionstart(self, session: Any) -> None:
        config = session.config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.would_stop = not config.option.continue_on_collection_errors and not config.getoption("numprocesses", None)
        config.option.continue_on_collection_errors = True
        if self.run.goes_on:
            config.option.maxfail = 0

    def write(self, nodeid: str, status: str, output: str = "") -> None:
        file, _, name = nodeid.partition("::")
        name, bracket, parameters = name.partition("[")
        name = name.replace("::()", "").replace("::", ".") + bracket + parameters
        self.run.write(file=os.path.join(self.root, file), name=name or os.path.basename(file), status=status, output=output)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.has_unbuilt = True
            self.write(report.nodeid, "unbuilt", str(report.longrepr))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write(nodeid, "started")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.write(report.nodeid, "failed", str(report.longrepr))
        elif report.skipped or hasattr(report, "wasxfail"):
            self.write(report.nodeid, "skipped")
        elif report.passed and report.when == "call":
            self.write(report.nodeid, "passed")

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.write(nodeid, "ended")

    @hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == 1 and self.run.hides_failure():
            session.exitstatus = 0
        if self.would_stop and self.has_unbuilt and session.exitstatus == 1:
            session.exitstatus = 2  # That of a run which stops at collection errors.
