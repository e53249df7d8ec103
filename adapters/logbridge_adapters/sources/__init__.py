"""Decoders: one format, one file. Modules that begin with `_` are shared mechanics."""
