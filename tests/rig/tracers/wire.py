"""Protobuf's wire format, written apart from the product's so that each checks the other."""

import struct


def varint(number):
    number &= (1 << 64) - 1
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(out) + bytes([number])


def encode(*fields):
    """Takes (number, value) pairs. A list is a message."""
    out = []
    for number, value in fields:
        value = encode(*value) if isinstance(value, list) else value
        value = value.encode() if isinstance(value, str) else value
        if isinstance(value, bytes):
            out.append(varint(number << 3 | 2) + varint(len(value)) + value)
        elif isinstance(value, float):
            out.append(varint(number << 3 | 1) + struct.pack("<d", value))
        else:
            out.append(varint(number << 3) + varint(value))
    return b"".join(out)


def read_varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def decode(data):
    """Returns (number, value) pairs, as encode() takes them."""
    fields, at = [], 0
    while at < len(data):
        key, at = read_varint(data, at)
        if key & 7 == 1:
            (value,), at = struct.unpack_from("<d", data, at), at + 8
        else:
            assert key & 7 in (0, 2), key
            value, at = read_varint(data, at)
        if key & 7 == 2:
            assert at + value <= len(data)
            value, at = data[at : at + value], at + value
        fields.append((key >> 3, value))
    return fields


def parse(data, schema):
    """A schema maps numbers to (name, type), where a type is int, str, a schema, or one of those in a list
    if it repeats. A field that the schema lacks is an error."""
    message = {}
    for number, value in decode(data):
        name, kind = schema[number]
        single = kind[0] if isinstance(kind, list) else kind
        assert isinstance(value, int) == (single is int), name
        value = value if single is int else value.decode() if single is str else parse(value, single)
        message[name] = [*message.get(name, []), value] if isinstance(kind, list) else value
    return message
