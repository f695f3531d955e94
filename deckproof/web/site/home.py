"""Renders the site's front page, which needs no script and no card data."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from string.templatelib import Template
from typing import NamedTuple
from urllib.parse import quote, urlencode

import nh3

from deckproof.core.model import AnswerStatus
from deckproof.core.text import format_count
from deckproof.markup import tags
from deckproof.release.build_plan import BuildPlan
from deckproof.release.description import build_retired_search
from deckproof.release.lockfile.model import ADOPTED_VERSION, Lock, NoteChange, Release
from deckproof.release.package_contents import render_description
from deckproof.web.escaping import Html, render_html
from deckproof.web.site.data import SiteCard

_STATUS_MEANINGS: dict[AnswerStatus, str] = {
    "proved": "The final answer was recomputed from the question.",
    "consistent": "Every step was verified, but not the choice of method.",
    "unproved": "Some or all of the answer was not verified.",
}


class Download(NamedTuple):
    """The package of a release."""

    file_name: str
    content: bytes


def render_home(title: str, plan: BuildPlan, cards: Sequence[SiteCard], download: Download) -> Html:
    """Return the front page of the latest release of `plan`, which has `cards`."""
    version = plan.lock.releases[-1].version
    labels = filter(
        None, (plan.deck.exam_code, f"Version {version}", format_count(len(cards), "card"))
    )
    return render_html(t"""
<section class="dp-hero">
<p class="dp-eyebrow">{" · ".join(labels)}</p>
<h1 class="dp-title" dir="auto" tabindex="-1">{title}</h1>
<div id="dp-description" dir="auto">{_sanitize_description(plan.descriptions.get("", ""))}</div>
<p class="dp-actions"><a class="dp-button dp-primary" href="#view=practice">Start practicing</a>
<a class="dp-button" href="{quote(download.file_name)}" download>Download for Anki</a></p>
</section>
{_render_chapters(cards)}
{_render_answer_counts(plan)}
{_render_instructions(plan, download)}
<section class="dp-panel"><h2>Releases and corrections</h2>{_render_releases(plan.lock)}</section>
""")


def _sanitize_description(text: str) -> Html:
    # An adopted description is raw HTML. Its images and styles were not made for this page.
    allowed_tags = set(tags.ALLOWED_TAGS - {"img", "h1"})
    # A line break inside a sentence comes from wrapping the source, at another width.
    markup = re.sub(r"<br>\s*(?=[a-z])", " ", render_description(text))
    return Html(nh3.clean(markup, tags=allowed_tags, url_schemes={"http", "https", "mailto"}))


def _render_chapters(cards: Sequence[SiteCard]) -> Template:
    counts = Counter(card.chapter.partition("::")[0] for card in cards if card.chapter)
    items = [
        t"""<li><a href="#{urlencode({"view": "browse", "chapter": name})}">
<span dir="auto">{name}</span>
<span class="dp-muted">{format_count(count, "card")}</span></a></li>"""
        for name, count in counts.items()
    ]
    section = (
        t'<section class="dp-panel"><h2>Chapters</h2><ul class="dp-chapters">{items}</ul></section>'
    )
    return section if items else t""


def _render_answer_counts(plan: BuildPlan) -> Template:
    counts = Counter(answer.status for note in plan.notes if (answer := note.compiled.answer))
    if not counts:
        return t""
    items = [
        t"<li><b>{counts[status]:,} {status}</b> {meaning}</li>"
        for status, meaning in _STATUS_MEANINGS.items()
    ]
    return t"""<section class="dp-panel"><h2>How far the answers are checked</h2>
<p>These counts cover the answers that give a result or a decision, {counts.total():,} in all. The
words of definitions and explanations are not checked.</p>
<ul class="dp-answer-counts">{items}</ul></section>"""


def _render_instructions(plan: BuildPlan, download: Download) -> Template:
    name, content = download
    checksum, retired_notes = hashlib.sha256(content).hexdigest(), t""
    if search := build_retired_search(plan):
        retired_notes = t"""<p>Anki never deletes a note on import. Paste this search into
<b>Browse</b> to find the notes that are no longer in the deck, then suspend or delete them.</p>
<p><code class="dp-copyable">{search}</code></p>"""
    return t"""<section class="dp-panel">
<h2>Study it in Anki</h2>
<ol>
<li>Download <a href="{quote(name)}" download>{name}</a> ({len(content) / 1024:,.0f} KB).</li>
<li>In Anki, choose <b>File &gt; Import</b> and pick the file. On a phone, open the file with
Anki’s app.</li>
<li>Keep the default options.</li>
</ol>
<p class="dp-muted">SHA-256: <code class="dp-copyable">{checksum}</code></p>
<h3>Updating from an earlier version</h3>
<p>Import the new file in the same way. Your review history stays. Notes that did not change keep
your tags and edits; a changed note is replaced whole.</p>
<p>If you edited or tagged a note after its fix was released, Anki skips the fix. To take it anyway,
import with <b>Update notes</b> set to <b>Always</b>, which also resets every other note of this
deck that you edited or tagged.</p>
{retired_notes}
</section>"""


def _render_releases(lock: Lock) -> list[Template]:
    """Return a collapsible section for each release, newest first."""
    releases = [release for release in lock.releases if release.version != ADOPTED_VERSION]
    return [_render_release(release, lock) for release in reversed(releases)]


def _render_release(release: Release, lock: Lock) -> Template:
    changes = (change for change in lock.changes if change.version == release.version)
    corrections = [_render_correction(change) for change in changes if change.is_correction]
    items = corrections + [t"<li>{caveat}</li>" for caveat in release.caveats]
    summary = f"{len(corrections) or 'no'} correction" + ("" if len(corrections) == 1 else "s")
    if release is lock.releases[0]:
        summary = "first release"
    # A release that was recovered from a package has no time.
    date = f"{datetime.fromtimestamp(release.time, UTC):%Y-%m-%d} · " if release.time else ""
    heading = t'<b>Version {release.version}</b> <span class="dp-muted">{date}{summary}</span>'
    if not items:
        return t'<p class="dp-release">{heading}</p>'
    attribute = "open" if release is lock.releases[-1] else ""
    return t"""<details class="dp-release" {attribute}><summary>{heading}</summary>
<ul>{items}</ul></details>"""


def _render_correction(change: NoteChange) -> Template:
    edits = [
        t"<div><del>{old}</del> → <ins>{new or '(removed)'}</ins></div>"
        for old, new in change.edits
    ]
    return (
        t'<li dir="auto">{change.question}{edits}<div class="dp-muted">{change.erratum}</div></li>'
    )
