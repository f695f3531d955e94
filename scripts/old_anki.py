"""Import two releases of the project's deck into older versions of Anki's engine.

    python scripts/old_anki.py [VERSION ...]

Each version is installed in a temporary virtual environment.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import deckproof

REPOSITORY = Path(__file__).resolve().parent.parent
# Runs with the old engine. Anki 2.1 takes a path where later versions take a request.
IMPORT_SCRIPT = """
import sys
import anki.collection as anki

col = anki.Collection(sys.argv[1])
request = getattr(anki, "ImportAnkiPackageRequest", None)
log = col.import_anki_package(request(package_path=sys.argv[2]) if request else sys.argv[2])
log = getattr(log, "log", log)
assert col.fix_integrity()[1] and not log.conflicting
assert not col.media.check().missing
assert all("{{" not in col.get_card(card).answer() for card in col.find_cards(""))
print(f"{len(log.new)} new, {len(log.updated)} updated, {col.note_count()} notes")
col.close()
"""


def import_releases(version: str, directory: Path) -> None:
    """Install Anki `version` in `directory`, then build and import two releases there."""
    subprocess.run([sys.executable, "-m", "venv", directory / "venv"], check=True)
    python = directory / "venv" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", f"anki=={version}"], check=True)
    for name in ("source", "media"):
        shutil.copytree(REPOSITORY / name, directory / name)
    collection = directory / "collection.anki2"
    for release, back in (("a", "As first released."), ("b", "Corrected.")):
        (directory / "source" / "extra.csv").write_text(f"One more card,{back}")
        package = deckproof.build(directory, version=release).written[0]
        print(f"anki {version}, release {release}: ", end="", flush=True)
        subprocess.run([python, "-c", IMPORT_SCRIPT, collection, package], check=True)
        # Before 25.02, Anki sets a note's modification time to the time of its import.
        time.sleep(2)


if __name__ == "__main__":
    for anki_version in sys.argv[1:] or ("2.1.66", "24.11"):
        with tempfile.TemporaryDirectory() as temporary_directory:
            import_releases(anki_version, Path(temporary_directory))
