# yaml-language-server: $schema=../schemas/settings.schema.json
name: NAME
description: Every number in this deck is recomputed when it is built.
macros:
  R: \mathbb{R}
