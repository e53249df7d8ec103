"""The formats that are declared in the TOML files beside this one."""

import tomllib
from pathlib import Path

from logbridge.scanning.declared import declare

DECLARATIONS = [
    declare(table)
    for file in sorted(Path(__file__).parent.glob("*.toml"))
    for table in tomllib.loads(file.read_text(encoding="utf-8"))["format"]
]
SOURCES = [declaration.source() for declaration in DECLARATIONS]
