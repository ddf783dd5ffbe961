"""Searches an application's accessible tree by name.

libatspi asks one question at a time, and while the app draws live charts each answer waits for a frame: a
search took most of a minute. Here all the questions about one level of the tree are sent at once.
"""

import functools
import math
import os

from gi.repository import Gio, GLib

ACCESSIBLE = "org.a11y.atspi.Accessible"
NAME = GLib.Variant("(ss)", (ACCESSIBLE, "Name"))


def connect(address):
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(address, flags)


@functools.cache
def bus():
    return connect(os.environ["AT_SPI_BUS_ADDRESS"])


class Entry:
    """A widget as it was during the survey. One that vanished meanwhile has no name and no children."""

    def __init__(self, path, parent=None, index=0, node=None):
        self.path, self.parent, self.index, self._node = path, parent, index, node
        self.depth = parent.depth + 1 if parent else 0
        self.name, self.children = "", []

    def node(self):
        """Returns libatspi's object, or None if the widget has moved or gone."""
        if self._node is None and (parent := self.parent.node()) is not None:
            child = parent.getChildAtIndex(self.index)
            # GTK 4.8 puts a page between a stack and its child, but leaves it out of GetChildren.
            if child is not None and child.path != self.path:
                child = child.getChildAtIndex(0)
            self._node = child if child is not None and child.path == self.path else None
        return self._node

    def descendants(self):
        yield self
        for child in self.children:
            yield from child.descendants()


def survey(root, depth=math.inf):
    """Returns an Entry for `root` and for each widget under it, in the order of the tree."""
    context, owner, waiting = GLib.MainContext(), root.app.bus_name, 0

    def ask(entry, interface, method, arguments, take):
        nonlocal waiting
        waiting += 1
        bus().call(owner, entry.path, interface, method, arguments, None, 0, 30000, None, hear, entry, take)

    def hear(connection, result, entry, take):
        nonlocal waiting
        waiting -= 1
        if not result.had_error():
            take(entry, connection.call_finish(result).get_child_value(0))

    def take_name(entry, name):
        entry.name = name.get_variant().get_string()

    def take_children(entry, children):
        for index in range(children.n_children()):
            path = children.get_child_value(index).get_child_value(1).get_string()
            entry.children.append(visit(Entry(path, entry, index)))

    def visit(entry):
        ask(entry, "org.freedesktop.DBus.Properties", "Get", NAME, take_name)
        if entry.depth < depth:
            ask(entry, ACCESSIBLE, "GetChildren", None, take_children)
        return entry

    context.push_thread_default()
    try:
        top = visit(Entry(root.path, node=root))
        while waiting:
            context.iteration(True)
    finally:
        context.pop_thread_default()
    return list(top.descendants())
