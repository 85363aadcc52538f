"""The default limits on one note. All are far above any real note."""

MAX_CHARACTERS = 2_000_000
MAX_MEGABYTES = 500
TIME_LIMIT_SECONDS = 600
