"""Searches an application's accessible tree by name.

libatspi asks one question at a time, and while the app draws live charts each answer waits for a frame: a
search took most of a minute. Here the questions about every widget that is known are all sent at once.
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


# By (bus name, object path): libatspi's object, and the children that the widget had when last asked.
nodes, known_children = {}, {}


class Entry:
    """A widget as it was during the survey. One that vanished meanwhile has no name and no children."""

    def __init__(self, key, name, parent, index):
        self.key, self.name, self.parent, self.index = key, name, parent, index
        self.depth = parent.depth + 1 if parent else 0

    def node(self):
        """Returns libatspi's object, or None if the widget has moved or gone."""
        if self.key not in nodes and (parent := self.parent.node()) is not None:
            child = parent.getChildAtIndex(self.index)
            # GTK 4.8 puts a page between a stack and its child, but leaves it out of GetChildren.
            if child is not None and child.path != self.key[1]:
                child = child.getChildAtIndex(0)
            if child is not None and child.path == self.key[1]:
                nodes[self.key] = child
        return nodes.get(self.key)


def read_names(root, depth):
    """Brings known_children up to date under the key `root`. Returns the widgets' names by key."""
    context, names, waiting = GLib.MainContext(), {}, 0

    def ask(key, interface, method, arguments, take, *extra):
        nonlocal waiting
        waiting += 1
        bus().call(*key, interface, method, arguments, None, 0, 30000, None, hear, take, key, *extra)

    def hear(connection, result, take, *arguments):
        nonlocal waiting
        waiting -= 1
        if not result.had_error():
            take(connection.call_finish(result).get_child_value(0), *arguments)

    def take_name(name, key):
        names[key] = name.get_variant().get_string()

    def take_children(children, key, levels):
        paths = (children.get_child_value(i).get_child_value(1) for i in range(children.n_children()))
        known_children[key] = [(key[0], path.get_string()) for path in paths]
        for child in known_children[key]:
            visit(child, levels - 1)

    def visit(key, levels):
        if key in names:
            return
        names[key] = ""
        ask(key, "org.freedesktop.DBus.Properties", "Get", NAME, take_name)
        if levels > 0:
            ask(key, ACCESSIBLE, "GetChildren", None, take_children, levels)
            for child in known_children.pop(key, ()):
                visit(child, levels - 1)

    context.push_thread_default()
    try:
        visit(root, depth)
        while waiting:
            context.iteration(True)
    finally:
        context.pop_thread_default()
    return names


def survey(root, depth=math.inf):
    """Returns an Entry for `root` and for each widget under it, in the order of the tree."""
    top = (root.app.bus_name, root.path)
    nodes[top] = root
    names = read_names(top, depth)

    def descend(key, parent=None, index=0):
        entry = Entry(key, names[key], parent, index)
        yield entry
        for position, child in enumerate(known_children.get(key, ()) if entry.depth < depth else ()):
            yield from descend(child, entry, position)

    return list(descend(top))
