"""Runs Anki desktop's reviewer script in a browser page whose requests are served from disk."""

from importlib.util import find_spec
from pathlib import Path

_PAGE_HTML = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="/_anki/css/webview.css">
<link rel="stylesheet" href="/_anki/css/reviewer.css">
<style>html { font-family: sans-serif; scrollbar-width: none }</style><body>
<script>pycmd = bridgeCommand = () => {}</script>
<script src="/_anki/js/webview.js"></script><script src="/_anki/js/reviewer.js"></script>
<div id="qa" dir="auto"></div>"""


class Reviewer:
    def __init__(self, page, media, *, reload_each_side=False):
        self.page, self.media, self.reload_each_side = page, Path(media), reload_each_side
        self.web_root = Path(find_spec("_aqt").submodule_search_locations[0], "data", "web")
        page.route("**/*", self._handle_request)
        page.goto("http://anki.test/")

    def _handle_request(self, route):
        name = route.request.url.removeprefix("http://anki.test/")
        is_anki_asset = name.startswith("_anki/")
        file = self.web_root / name.removeprefix("_anki/") if is_anki_asset else self.media / name
        if not name:
            route.fulfill(body=_PAGE_HTML, content_type="text/html")
        elif file.is_file():
            route.fulfill(path=file)
        else:
            route.abort()

    def show_side(self, html, *, is_answer, ordinal=0, is_night=False):
        if self.reload_each_side:
            self.page.reload()
        self.page.evaluate(
            "on => document.documentElement.classList.toggle('night-mode', on)", is_night
        )
        classes = repr(f"card card{ordinal + 1}" + " nightMode night_mode" * is_night)
        call = (
            f"_showAnswer(html, {classes})" if is_answer else f"_showQuestion(html, '', {classes})"
        )
        self.page.evaluate(f"html => {{ {call}; return new Promise(_queueAction) }}", html)
        return self.page.locator("#qa")
