"""Hooks a runner when it is imported, so that other programs pay nothing for it."""

import sys

HOOKS = {"_pytest.config": "squadls_pytest", "unittest": "squadls_unittest"}


class Finder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        from importlib.util import find_spec

        spec = find_spec(name)
        HOOKS[name] = hook  # The caller may only be asking whether it is there.
        loader = getattr(spec, "loader", None)
        if type(loader).__name__ != "SourceFileLoader":  # Others may serve many modules.
            return spec

        def exec_module(module: object) -> None:
            del loader.exec_module
            loader.exec_module(module)
            try:
                __import__(hook).install(module)
            except Exception:
                pass  # The tests must run, even if they cannot be recorded.

        loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, Finder())
