"""Write the names of Anki's stock note types and fields, in each of its languages, to a data file.

python -m scripts.stock_names
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path

from anki import lang
from anki.collection import Collection

from deckproof.readers.stock_note_types import NAMES_PATH

# By section of the data file: each role, and the Anki messages that name it.
_MESSAGES: dict[str, dict[str, tuple[str, ...]]] = {
    "note_types": {
        "basic": ("notetypes_basic_name", "notetypes_basic_type_answer_name"),
        "reversed": ("notetypes_basic_reversed_name",),
        "optionally_reversed": ("notetypes_basic_optional_reversed_name",),
        "cloze": ("notetypes_cloze_name",),
        "image_occlusion": ("notetypes_image_occlusion_name",),
    },
    "fields": {
        "front": ("notetypes_front_field",),
        "text": ("notetypes_text_field",),
        "back": ("notetypes_back_field",),
        "extra": ("notetypes_back_extra_field",),
        "reverse": ("notetypes_add_reverse_field",),
    },
}


def render_names() -> str:
    """Return the JSON of the data file, from the translations in the installed `anki` package."""
    names: dict[str, dict[str, set[str]]] = {section: defaultdict(set) for section in _MESSAGES}
    with tempfile.TemporaryDirectory() as directory:
        for _, language in lang.langs:
            lang.set_lang(lang.lang_to_disk_lang(language))
            collection = Collection(str(Path(directory, "collection.anki2")))
            for section, roles in _MESSAGES.items():
                for role, messages in roles.items():
                    names[section][role] |= {getattr(collection.tr, key)() for key in messages}
            collection.close()
    return json.dumps(names, default=sorted, ensure_ascii=False, indent=1) + "\n"


if __name__ == "__main__":
    NAMES_PATH.write_text(render_names(), "utf-8")
