"""The formats that are declared in the TOML files beside this one."""

import tomllib
from importlib.resources import files

from logbridge.scanning.declared import declare

DECLARATIONS = [
    declare(table)
    for file in sorted(files(__package__).iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
    for table in tomllib.loads(file.read_text(encoding="utf-8"))["format"]
]
SOURCES = [declaration.source() for declaration in DECLARATIONS]
