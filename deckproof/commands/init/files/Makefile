DECKPROOF ?= deckproof
DECK := dist/deck.apkg

# find also checks directories, so it detects added and deleted files, and it handles spaces.
# Without a POSIX shell or find, CURRENT is empty and the deck is always rebuilt.
CHANGED := find $(wildcard source media) -cnewer $(DECK) 2>&1
CURRENT := $(filter current,$(shell test -f $(DECK) && test -z "$$($(CHANGED))" && echo current))

$(DECK): $(if $(CURRENT),,FORCE)
	$(DECKPROOF) build -o $@

check:
	$(DECKPROOF) check --coverage

preview:
	$(DECKPROOF) preview --watch

release:
	$(DECKPROOF) release $(or $(VERSION),$(error missing VERSION: run make release VERSION=1.0))

.PHONY: check preview release FORCE
