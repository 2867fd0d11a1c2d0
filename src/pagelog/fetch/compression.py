"""Decompresses response bodies. aiohttp can do it, but it accepts a truncated gzip or Brotli stream as complete."""

import zlib

import aiohttp
import brotli  # type: ignore[import-untyped]

ACCEPTED = "gzip, deflate, br"

_GZIP = 16 + zlib.MAX_WBITS
_GZIP_START = b"\x1f\x8b"
_MAX_GZIP_MEMBERS = 1000


def decompress(body: bytes, encoding: str, limit: int) -> bytes:
    """Decompress a body, stopping past `limit` bytes. Raises a ClientPayloadError if it is truncated or damaged."""
    try:
        match body and encoding.strip().lower():
            case "gzip" | "x-gzip":
                return _inflate(body, _GZIP, limit)
            case "deflate":  # some servers leave out the zlib header
                return _inflate(body, zlib.MAX_WBITS if body[0] & 0xF == zlib.DEFLATED else -zlib.MAX_WBITS, limit)
            case "br":
                return _decompress_brotli(body, limit)
    except (zlib.error, brotli.error) as error:
        raise aiohttp.ClientPayloadError from error
    return body


def unpacked(body: bytes, limit: int) -> bytes:
    """The content of a gzip file, such as `sitemap.xml.gz`, which comes with no Content-Encoding."""
    return decompress(body, "gzip", limit) if body.startswith(_GZIP_START) else body


def _inflate(packed: bytes, window: int, limit: int) -> bytes:
    body = b""
    for _ in range(_MAX_GZIP_MEMBERS):
        stream = zlib.decompressobj(window)
        body += stream.decompress(packed, limit + 1 - len(body))
        packed = stream.unused_data
        if len(body) > limit or (stream.eof and not packed.startswith(_GZIP_START)):
            return body
        if not stream.eof:
            break
    raise aiohttp.ClientPayloadError


def _decompress_brotli(packed: bytes, limit: int) -> bytes:
    stream = brotli.Decompressor()
    body: bytes = stream.process(packed, output_buffer_limit=limit + 1)
    if len(body) <= limit and not stream.is_finished():
        raise aiohttp.ClientPayloadError
    return body
