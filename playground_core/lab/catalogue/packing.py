"""Long values in links: JSON, deflated, in URL-safe base 64."""

import base64
import json
import zlib
from typing import Any

MAX_UNPACKED_BYTES = 1_000_000


def as_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def pack(value: Any) -> str:
    return base64.urlsafe_b64encode(zlib.compress(as_json(value), 9)).decode().rstrip("=")


def unpack(text: str) -> Any:
    """The value that `pack` wrote. Raises ValueError if it is damaged, cut short or too large."""
    try:
        unpacker = zlib.decompressobj()
        unpacked = unpacker.decompress(base64.urlsafe_b64decode(text + "=="), MAX_UNPACKED_BYTES)
        if not unpacker.eof:
            raise ValueError("It is cut short, or too large.")
        value = json.loads(unpacked)
        # JSON can spell half a surrogate pair, which no page or file can hold.
        as_json(value)
    except (RecursionError, zlib.error) as error:
        raise ValueError("It is damaged.") from error
    return value
