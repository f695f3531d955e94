// Loads the deck and handles the controls. A control only changes `state`; `renderPreview` shows it.

const MAX_PINNED_DIAGNOSTICS = 200;
const state = new UrlState([...FILTER_NAMES, "page", "flip", "side"], renderPreview);
// The document from data.py, and its notes.
let deck = null;
let notes = [];
let nextNoteKey = 0;

function renderPreview() {
  if (!deck) return;
  const { values } = state;
  const matches = filterNotes(notes, values);
  const [isFiltered, isFlipping] = [FILTER_NAMES.some((name) => values[name]), Boolean(values.flip)];
  setTreeOptions(
    getElement("deck"),
    "All decks",
    notes.map((note) => note.deckName),
    values.deck,
  );
  setTreeOptions(
    getElement("tag"),
    "All tags",
    notes.flatMap((note) => note.tags),
    values.tag,
  );
  for (const name of FILTER_NAMES) setControlValue(getElement(name), values[name]);
  getElement("clear").disabled = !isFiltered;
  getElement("count").textContent = `${matches.length} of ${notes.length}`;
  getElement("empty").hidden = matches.length > 0;
  getElement("empty").textContent = isFiltered
    ? "No card matches. Clear filters (Esc) shows every card."
    : "There are no cards to show.";
  getElement("flip").ariaPressed = document.body.classList.toggle("dp-flip-mode", isFlipping);
  getElement("flip-controls").hidden = !isFlipping;
  renderList(isFlipping ? [] : matches, values.page);
  if (isFlipping) renderFlipCard();
  else getElement("flip-card").replaceChildren();
}

// Give each of `newNotes` the key of the old note with its id or front, or else with its position.
function assignNoteKeys(newNotes, oldNotes) {
  const getName = (note) => note.id ?? note.front;
  const oldByName = Map.groupBy(oldNotes.keys(), (index) => getName(oldNotes[index]));
  const oldIndexes = newNotes.map((note) => oldByName.get(getName(note))?.shift());
  const unmatched = new Set([...oldByName.values()].flat());
  newNotes.forEach((note, index) => {
    const successor = index ? oldIndexes[index - 1] + 1 : 0;
    if (oldIndexes[index] === undefined && unmatched.delete(successor)) oldIndexes[index] = successor;
    note.key = oldNotes[oldIndexes[index]]?.key ?? nextNoteKey++;
  });
}

// Display `data`, preserving the selected variants and the flip-through card.
function loadDeck(data) {
  const { cards, index } = getFlipPosition();
  const [isFirstLoad, flipCard, oldNotes] = [!deck, state.values.flip && cards[index], notes];
  deck = data;
  notes = data.notes.map(([content, metadata]) => {
    const omitDerivedKeys = (key, value) => (key === "searchKey" ? undefined : value);
    const getVersion = () => JSON.stringify([content, metadata.isOld, metadata.diagnostics], omitDerivedKeys);
    return { ...content, ...metadata, getVersion };
  });
  assignNoteKeys(notes, oldNotes);
  document.title = getElement("name").textContent = data.name;
  getElement("summary").textContent = data.summary;
  getElement("diagnostics").replaceChildren(
    ...data.diagnostics.slice(0, MAX_PINNED_DIAGNOSTICS).map(createDiagnosticElement),
  );
  setCardStyles(data.styles, data.media);
  const isSameCard = (card) => card.note.key === flipCard.note.key && card.cardIndex === flipCard.cardIndex;
  const flipIndex = flipCard ? getFlipPosition().cards.findIndex(isSameCard) : -1;
  state.update(flipIndex < 0 ? {} : { flip: flipIndex + 1 }, true);
  if (isFirstLoad) restoreScrollPosition();
}

// The cards can render too late for the browser's own restoration after a reload.
function restoreScrollPosition() {
  const key = "deckproof scroll";
  try {
    const saved = JSON.parse(sessionStorage.getItem(key));
    if (saved?.url === location.href) scrollTo(0, saved.scrollY);
    addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify({ url: location.href, scrollY })));
  } catch {
    // The browser blocks storage, so a reload starts at the top.
  }
}

function setFilters(changes) {
  state.updateFilters({ ...changes, flip: state.values.flip && 1, side: "" });
  scrollTo(0, 0);
}

function clearFilters() {
  if (FILTER_NAMES.some((name) => state.values[name]))
    setFilters(Object.fromEntries(FILTER_NAMES.map((name) => [name, ""])));
}

function toggleNightMode() {
  const isNight = getElement("night").ariaPressed !== "true";
  getElement("night").ariaPressed = isNight;
  setNightMode(isNight);
}

function togglePhoneWidth() {
  getElement("phone").ariaPressed = document.body.classList.toggle("dp-phone");
}

const KEY_BINDINGS = {
  "/": () => getElement("search").focus(),
  n: toggleNightMode,
  p: togglePhoneWidth,
  f: toggleFlipMode,
  Escape: clearFilters,
};
const FLIP_KEY_BINDINGS = {
  " ": advanceSide,
  ArrowRight: () => stepCard(1),
  ArrowLeft: () => stepCard(-1),
  Escape: toggleFlipMode,
};

// Only a text box keeps its keys. A focused button or list must not take Space or an arrow.
function handleKeyDown(event) {
  if (event.key === "Escape") event.target.blur();
  else if (event.target.matches("input") || hasModifierKey(event)) return;
  const action = (state.values.flip && FLIP_KEY_BINDINGS[event.key]) || KEY_BINDINGS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function bindControls() {
  for (const name of FILTER_NAMES) getElement(name).oninput = ({ target }) => setFilters({ [name]: target.value });
  getElement("clear").onclick = clearFilters;
  getElement("night").onclick = toggleNightMode;
  getElement("phone").onclick = togglePhoneWidth;
  getElement("page").oninput = ({ target }) => selectPage(Number(target.value));
  getElement("next-page").onclick = () => selectPage(Number(getElement("page").value) + 1);
  getElement("flip").onclick = getElement("exit").onclick = toggleFlipMode;
  getElement("advance").onclick = advanceSide;
  getElement("previous").onclick = () => stepCard(-1);
  addEventListener("keydown", handleKeyDown);
  if (matchMedia("(prefers-color-scheme: dark)").matches) toggleNightMode();
}

// Long-poll the server (see server.py), and load each new revision of the deck.
async function pollDeck(revision = "") {
  let body = "";
  try {
    const response = await fetch(`/deck?${revision}`);
    [body, revision] = [await response.text(), response.headers.get("X-Revision")];
  } catch {
    getElement("stopped").hidden = false;
    return setTimeout(pollDeck, 1000);
  }
  getElement("stopped").hidden = true;
  pollDeck(revision);
  if (body) loadDeck(JSON.parse(body));
}

mathJaxReady.then(() => {
  bindControls();
  if (PAGE_DATA) loadDeck(PAGE_DATA);
  else pollDeck();
});
