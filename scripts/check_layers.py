#!/usr/bin/env python3
"""Checks what each source file includes.

A folder of src/ may include from itself and the folders before it in MESHFOLD_LAYERS. The users of
the library may include nothing from src/, and the library nothing from them.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

USERS = ("cli", "nccl", "python", "bench", "examples")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def includes(root: Path, folder: str) -> Iterator[tuple[Path, int, Path]]:
    """Each file, line and project header included there; the files relative to the root."""
    for source in sorted((root / folder).rglob("*")):
        if source.suffix not in (".c", ".h", ".cu", ".cuh"):
            continue
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if match := INCLUDE.match(line):
                bases = (source.parent, root / folder, root / "src", root / "cli", root)
                candidates = ((base / match[1]).resolve() for base in bases)
                header = next((path for path in candidates if path.is_file()), None)
                if header and header.is_relative_to(root):
                    yield source.relative_to(root), number, header.relative_to(root)


def violations(root: Path) -> Iterator[str]:
    listed = re.search(r"set\(MESHFOLD_LAYERS ([^)]+)\)", (root / "CMakeLists.txt").read_text())
    layers = listed[1].split() if listed else []
    for folder in sorted((root / "src").iterdir()):
        if folder.name not in layers:
            yield f"src/{folder.name} is not in MESHFOLD_LAYERS"

    for source, line, header in includes(root, "src"):
        own = source.parts[1]
        allowed = layers[: layers.index(own) + 1] if own in layers else layers
        lower = header.parts[0] == "src" and header.parts[1] in allowed
        if not lower and header.parts[0] != "include":
            yield f"{source}:{line}: {header} is not in a layer that {own} may use"

    for user in ("include", *USERS):
        for source, line, header in includes(root, user):
            if header.parts[0] == "src":
                yield f"{source}:{line}: {header} is not a public header"


if __name__ == "__main__":
    project = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent
    sys.exit("\n".join(violations(project.resolve())) or None)
