"""A window from which the files named on the command line can be dragged, as from a file manager."""

import sys

import gi

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

uris = "".join(Gio.File.new_for_path(path).get_uri() + "\r\n" for path in sys.argv[1:])
content = Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(uris.encode()))
source = Gtk.DragSource(content=content, actions=Gdk.DragAction.COPY)
window = Gtk.Window(
    title="Drag source", decorated=False, child=Gtk.Label(width_request=200, height_request=200)
)
window.get_child().add_controller(source)
window.present()
GLib.MainLoop().run()
