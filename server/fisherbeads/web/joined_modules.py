"""Many JavaScript modules as one file, so that an arrival takes few requests and no build step.

Each module becomes a function that runs once, when it is first imported. This knows only the
syntax that our own modules use: named imports and exports, `import * as`, and no cycles.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass

_IMPORT = re.compile(r'^import (?:\{([^}]*)\}|\* as (\w+)) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const|let) (\w+))", re.MULTILINE)
_UNKNOWN = re.compile(r"^(?:import|export)\b.*|import\.meta", re.MULTILINE)
_LOADER = """\
const loaded = {};
export function loadModule(path) {
  return (loaded[path] ??= modules[path]());
}
"""


@dataclass(frozen=True)
class Module:
    path: str
    body: str
    imports: list[str]
    exports: list[str]


def _module(path: str, source: str) -> Module:
    imports, exports = [], [found[2] for found in _EXPORT.finditer(source)]

    def as_call(found: re.Match[str]) -> str:
        names, whole, relative = found.groups()
        imports.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), relative)))
        target = whole or f"{{{names.replace(' as ', ': ')}}}"
        return f'const {target} = loadModule("{imports[-1]}");'

    body = _EXPORT.sub(r"\1", _IMPORT.sub(as_call, source))
    if unknown := _UNKNOWN.search(body):
        raise ValueError(f"{path} cannot be joined with the other modules: {unknown[0]}")
    return Module(path, body, imports, exports)


def modules_from(entry: str, source_of: Callable[[str], str]) -> list[Module]:
    """The module at `entry`, and all that it imports."""
    found: dict[str, Module] = {}
    wanted = [entry]
    while wanted:
        if (path := wanted.pop(0)) not in found:
            found[path] = _module(path, source_of(path))
            wanted += found[path].imports
    return list(found.values())


def joined(modules: list[Module]) -> str:
    functions = "".join(
        f'"{module.path}"() {{\n{module.body}return {{ {", ".join(module.exports)} }};\n}},\n'
        for module in modules
    )
    return f"{_LOADER}const modules = {{\n{functions}}};\n"


def stand_in(module: Module, joined_path: str) -> str:
    """What a joined module's own address serves. Whoever imports it shares the one instance."""
    root = "../" * module.path.count("/")
    return (
        f'import {{ loadModule }} from "{root}{joined_path}";\n'
        f'export const {{ {", ".join(module.exports)} }} = loadModule("{module.path}");\n'
    )
