"""What every tool is held to."""

THREADS = 2
GROUP_ROWS = 122_880
ZSTD_LEVEL = 3
