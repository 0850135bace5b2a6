"""Running a function on a module once it has been imported, without importing it."""

import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

Action = Callable[[ModuleType], None]


class _LoadThenAct(Loader):
    def __init__(self, loader: Loader, action: Action) -> None:
        self._loader, self._action = loader, action

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader  # `inspect` asks it for source
        self._loader.exec_module(module)
        self._action(module)


class _Watcher(MetaPathFinder):
    def __init__(self) -> None:
        self.actions: dict[str, Action] = {}
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.actions or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            found = (finder.find_spec(name, path, target) for finder in finders)
            spec = next(filter(None, found), None)
        finally:
            self._finding.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _LoadThenAct(spec.loader, self.actions[name])
        return spec


_watcher = _Watcher()


def when_imported(name: str, action: Action) -> None:
    """Acts now if the module is there, and at each later import or reload of it."""
    _watcher.actions[name] = action
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
    if sys.modules.get(name) is not None:
        action(sys.modules[name])


def is_importable(package: str) -> bool:
    return sys.modules.get(package) is not None or importlib.util.find_spec(package) is not None
