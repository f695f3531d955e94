"""Serves the preview on the loopback interface, and sends updates by long polling."""

import os
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from secrets import token_hex
from typing import Any, override
from urllib.parse import quote, unquote

from deckproof.web.media import find_media_files, guess_media_type
from deckproof.web.preview.data import DeckSerializer, DeckView, render_preview_page

_LONG_POLL_SECONDS = 25


@dataclass
class LiveDeck:
    """The latest state of the deck, shared with the server's threads."""

    # Random, so that a page left open from an earlier run never has the current revision.
    revision: str = ""
    deck_json: bytes = b""
    figures: Mapping[str, bytes] = frozendict()
    media_paths: Mapping[str, Path] = frozendict()
    serializer: DeckSerializer = field(default_factory=DeckSerializer)
    revision_changed: threading.Condition = field(default_factory=threading.Condition)

    def update(self, view: DeckView[Any], figures: Mapping[str, bytes]) -> bool:
        """Publish `view` and its `figures` to the open pages, and return whether they changed."""
        media_paths = find_media_files(view.report.deck, view.report.compiled_cards)
        # A file can change and keep its name, so its URL includes a version.
        versions = {name: zlib.crc32(svg) for name, svg in figures.items()}
        for name, path in media_paths.items():
            with suppress(OSError):
                stat = path.stat()
                versions[name] = max(stat.st_mtime_ns, stat.st_ctime_ns)
        urls = {name: f"/media/{quote(name)}?{version}" for name, version in versions.items()}
        deck_json = self.serializer.serialize_view(view, urls).encode()
        with self.revision_changed:
            self.figures, self.media_paths = figures, media_paths
            if has_changed := deck_json != self.deck_json:
                self.deck_json, self.revision = deck_json, token_hex(8)
                self.revision_changed.notify_all()
        return has_changed


def create_server(live_deck: LiveDeck, deck_path: Path, port: int | None) -> ThreadingHTTPServer:
    """Bind a server for `live_deck` to `port`.

    The default port is derived from `deck_path`, so that an open page reconnects after a restart.
    If that port is in use, any free port is chosen.
    """
    handler = partial(_RequestHandler, live_deck, render_preview_page().encode())
    if not port:
        default_port = 20_000 + zlib.crc32(os.fsencode(deck_path.resolve())) % 10_000
        with suppress(OSError):
            return ThreadingHTTPServer(("127.0.0.1", default_port), handler)
    return ThreadingHTTPServer(("127.0.0.1", port or 0), handler)


class _RequestHandler(BaseHTTPRequestHandler):
    def __init__(self, live_deck: LiveDeck, page: bytes, *arguments: Any) -> None:
        self.live_deck, self.page = live_deck, page
        with suppress(ConnectionError):
            super().__init__(*arguments)

    def _handle_get(self) -> None:
        live = self.live_deck
        route, _, client_revision = self.path.partition("?")
        name = unquote(route.removeprefix("/media/"))
        # Prevent DNS rebinding: another site can point its host name at this machine.
        if self.headers.get("Host", "").rpartition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(403)
        elif route == "/":
            self._send_body(self.page, "text/html; charset=utf-8")
        elif route == "/deck":
            with live.revision_changed:
                has_changed = live.revision_changed.wait_for(
                    lambda: live.revision != client_revision, _LONG_POLL_SECONDS
                )
                body, revision = live.deck_json if has_changed else b"", live.revision
            self._send_body(body, "application/json", revision)
        elif name in live.figures:
            self._send_body(live.figures[name], guess_media_type(name))
        elif (path := live.media_paths.get(name)) and path.is_file():
            self._send_body(path.read_bytes(), guess_media_type(name))
        else:
            self.send_error(404)

    do_GET = _handle_get  # noqa: N815 (http.server dispatches on this name)

    def _send_body(self, body: bytes, content_type: str, revision: str = "") -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("X-Revision", revision)
        if self.path != "/":
            # An SVG that is opened directly must not run scripts in this origin.
            self.send_header("Content-Security-Policy", "sandbox")
        self.end_headers()
        self.wfile.write(body)

    @override
    def log_message(self, format: str, *arguments: Any) -> None:
        """Disable request logging."""
