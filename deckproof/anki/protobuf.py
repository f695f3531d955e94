"""A minimal protobuf decoder, for the current package format."""

import io

_VARINT, _FIXED64, _LENGTH_DELIMITED = 0, 1, 2


def parse_fields(message: bytes) -> dict[int, list[bytes | int]]:
    """Return the values in `message` by field number; raise `ValueError` if it is malformed."""
    fields: dict[int, list[bytes | int]] = {}
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        number, wire_type = divmod(_read_varint(stream), 8)
        value: bytes | int
        if wire_type == _VARINT:
            value = (_read_varint(stream) + (1 << 63)) % (1 << 64) - (1 << 63)  # as int64
        elif wire_type == _LENGTH_DELIMITED:
            value = stream.read(min(_read_varint(stream), len(message)))
        else:
            value = stream.read(8 if wire_type == _FIXED64 else 4)
        fields.setdefault(number, []).append(value)
    return fields


def get_submessages(message: bytes, number: int) -> list[bytes]:
    """Return the encoded values of field `number` of `message`."""
    return [value for value in parse_fields(message).get(number, []) if isinstance(value, bytes)]


def get_string(message: bytes, number: int) -> str:
    """Return the last value of the string field `number` of `message`, or ""."""
    return b"".join(get_submessages(message, number)[-1:]).decode()


def get_integer(message: bytes, number: int) -> int | None:
    """Return the last value of the integer field `number` of `message`, or None."""
    values = reversed(parse_fields(message).get(number, []))
    return next((value for value in values if isinstance(value, int)), None)


def _read_varint(stream: io.BytesIO) -> int:
    offset, value = stream.tell(), 0
    for shift in range(0, 70, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise ValueError(f"truncated or overlong varint at offset {offset}")
