import json

import jsonschema
import pytest
import yaml

from deckproof.readers.schema import render_schema
from tests.project import REPOSITORY


def matches_schema(schema_name, document):
    schema = json.loads(render_schema(schema_name))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema).is_valid(document)


@pytest.mark.parametrize("directory", ["source", "deckproof/commands/init/files"])
def test_bundled_sources_match_the_schemas(directory):
    files = [
        path for path in (REPOSITORY / directory).iterdir() if path.suffix in (".json", ".yaml")
    ]
    assert len(files) >= 2
    for path in files:
        schema_name = "settings" if path.name == "deck.yaml" else "cards"
        assert matches_schema(schema_name, yaml.safe_load(path.read_text("utf-8"))), path


@pytest.mark.parametrize(
    "card",
    [
        {"fornt": "Q", "back": "A"},
        {"front": "Q", "back": ["A"]},
        {"front": "Q", "figure": {"kind": "pie"}},
        {"front": "Q", "figure": {"kind": "scree"}},
    ],
)
def test_the_schema_rejects_what_validation_rejects(project, card):
    assert not matches_schema("cards", [card])
    assert not project.write_cards({"back": "A"} | card).check().ok
