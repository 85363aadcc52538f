"""A Bloom filter of the words that terms start with.

In a large dictionary nearly every word starts some term, so most pairs of words in a note must be looked up, and
nearly all in vain. The filter turns those away without a query.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32


def make_filter(keys: Iterable[str], size: int) -> bytearray:
    """A filter of `size` bytes. One byte for each word of the keys lets about one absent prefix in twelve through."""
    bits = bytearray(size)
    for key in keys:
        words = key.encode().split(b" ")
        for count in range(1, len(words) + 1):
            place, bit = divmod(crc32(b" ".join(words[:count])), 8)
            bits[place % size] |= 1 << bit
    return bits


def may_start_term(bits: Sequence[int], key: str) -> bool:
    place, bit = divmod(crc32(key.encode()), 8)
    return bool(bits[place % len(bits)] >> bit & 1)
