"""Bytes to clean lines and values: the layer under every format."""
