"""Bounds on untrusted input. Each lies far above any real log; docs/guarantees.md lists them."""

MAX_LINE_CHARACTERS = 64 * 2**20
MAX_DOCUMENT_CHARACTERS = 512 * 2**20
MAX_SETTINGS_BYTES = 4 * 2**20
MAX_NESTING = 100
MAX_SERIES = 50_000
MAX_PARAMS = 20_000
MAX_EXPANSION_RATIO = 500
EXPANSION_ALLOWANCE_BYTES = 128 * 2**20
"""The ratio is enforced only beyond this many bytes, since small files can shrink very far."""
