"""One run of a tool."""

import os
import select


class JavaError(Exception):
    """An exception in a service: the tool prints it and exits with 255."""


def illegal_argument(message):
    return JavaError(f"java.lang.IllegalArgumentException: {message}")


def take_value(words, option):
    if not words:
        raise illegal_argument(f'Argument expected after "{option}"')
    return words.pop(0)


class Call:
    def __init__(self, connection, streams):
        self.connection = connection
        self.streams = streams

    def write(self, data, stream=1):
        while data:
            data = data[os.write(self.streams[stream], data) :]

    def out(self, text):
        self.write(os.fsencode(text + "\n"))

    def err(self, text):
        self.write(os.fsencode(text + "\n"), 2)

    def has_ended(self, timeout):
        """Waits for the tool's process to end."""
        return bool(select.select([self.connection], [], [], timeout)[0])

    def close_streams(self):
        while self.streams:
            os.close(self.streams.pop())
