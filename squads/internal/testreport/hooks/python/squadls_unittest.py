"""Listens to the result of unittest's TextTestRunner, which Django uses too."""

import os
import sys
import traceback
from typing import Any, Callable, Tuple

from squadls_events import Run

__unittest = True  # It leaves this file out of a failure's traceback.

STATUSES = {
    "startTest": "started",
    "stopTest": "ended",
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addExpectedFailure": "skipped",
    "addSkip": "skipped",
}


def install(unittest: Any) -> None:
    run_tests, create_tests = unittest.TextTestRunner.run, unittest.TestProgram.createTests

    def run(runner: Any, test: Any) -> Any:
        recording, make_result = Run("unittest"), runner._makeResult
        if recording.file < 0:
            return run_tests(runner, test)
        runner._makeResult = lambda: listen(make_result(), recording)
        runner.failfast = runner.failfast and not recording.goes_on
        try:
            result = run_tests(runner, test)
            if recording.hides_failure():
                result.failures, result.errors, result.unexpectedSuccesses = [], [], []
            return result
        finally:
            runner._makeResult = make_result
            recording.close()

    def create(program: Any, *args: Any, **options: Any) -> None:
        recording = Run("unittest")
        try:
            create_tests(program, *args, **options)
        except Exception:  # A module that is named on the command line may raise anything.
            recording.write(status="unbuilt", output=traceback.format_exc())
            raise
        finally:
            recording.close()

    unittest.TextTestRunner.run, unittest.TestProgram.createTests = run, create


def listen(result: Any, run: Run) -> Any:
    def listener(method: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def call(test: Any, *args: Any, **options: Any) -> Any:
            try:
                record(run, method, test, args[-1] if args else None)
                if method == "addSubTest":
                    file, name = identify(test)
                    run.write(file=file, name=name + args[0].id()[len(test.id()) :], status="failed" if args[1] else "passed")
            except Exception:
                pass
            return original(test, *args, **options)

        return call

    for method in STATUSES:
        if hasattr(result, method):
            setattr(result, method, listener(method, getattr(result, method)))
    return result


def describe(error: Any) -> str:
    """Leaves out unittest's own frames, as it does."""
    inner = '  File "' + os.path.dirname(sys.modules["unittest"].__file__ or "") + os.sep
    return "".join(part for part in traceback.format_exception(*error) if not part.startswith(inner))


def record(run: Run, method: str, test: Any, error: Any) -> None:
    status, kind = STATUSES[method], type(test).__name__
    if kind in ("_SubTest", "ModuleSkipped") or method == "addSubTest" and error is None:
        return
    output = describe(error) if status == "failed" and error else ""
    if kind != "_FailedTest":
        file, name = identify(test)
        run.write(file=file, name=name, status=status, output=output)
    elif status == "failed":
        run.write(file=find_module(test._testMethodName), status="unbuilt", output=output)


def identify(test: Any) -> Tuple[str, str]:
    module, name = type(test).__module__, test.id()
    if type(test).__name__ == "_ErrorHolder":  # As in "setUpClass (tests.test_retry.RetryTest)".
        fixture, _, module = name.rstrip(")").partition(" (")
        name = module + "." + fixture
        if module not in sys.modules:
            module = module.rpartition(".")[0]
    elif hasattr(test, "_dt_test"):
        return os.path.abspath(test._dt_test.filename), name
    if name.startswith(module + "."):
        name = name[len(module) + 1 :]
    return os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or module), name


def find_module(name: str) -> str:
    for folder in sys.path:
        for end in ".py", "/__init__.py":
            file = os.path.abspath(os.path.join(folder, name.replace(".", "/") + end))
            if os.path.isfile(file):
                return file
    return ""
