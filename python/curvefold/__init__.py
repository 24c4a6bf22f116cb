"""Hilbert and Z-order curves at memory speed: keys, key ranges and sorted tables."""
