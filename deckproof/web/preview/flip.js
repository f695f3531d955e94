// Flip-through mode: one side of one card at a time. The state's `flip` is its 1-based position.

// Return the cards of the matching notes, and the index of the current one.
function getFlipPosition() {
  const cards = filterNotes(notes, state.values).flatMap((match) =>
    match.note.variants[0].cards.map((_, cardIndex) => ({ ...match, cardIndex })),
  );
  return { cards, index: toIndex(state.values.flip, cards.length), isAnswer: state.values.side === "answer" };
}

function renderFlipCard() {
  const { cards, index, isAnswer } = getFlipPosition();
  const isFinished = isAnswer && index >= cards.length - 1;
  const position = `${index + 1} of ${cards.length}${isFinished ? ": that was the last card" : ""}`;
  getElement("position").textContent = cards.length ? position : "";
  getElement("advance").textContent = isFinished ? "Start again" : isAnswer ? "Next" : "Show answer";
  const container = getElement("flip-card");
  if (!cards.length) return container.replaceChildren();
  const row = container.firstChild ?? container.appendChild(createElement("article", "dp-row"));
  typesetFrames(updateRow(row, { ...cards[index], isAnswer }));
}

function showQuestion(index) {
  state.update({ flip: index + 1, side: "" }, true);
  scrollTo(0, 0);
}

function stepCard(step) {
  const { cards, index } = getFlipPosition();
  if (index + step in cards) showQuestion(index + step);
}

// Show the answer, or else the next question, wrapping to the first after the last card.
function advanceSide() {
  const { cards, index, isAnswer } = getFlipPosition();
  if (isAnswer) showQuestion(index + 1 in cards ? index + 1 : 0);
  else state.update({ side: "answer" }, true);
}

// Enter the mode at the first visible row, or exit it and scroll to the current note.
function toggleFlipMode() {
  const { cards, index } = getFlipPosition();
  if (!state.values.flip) {
    const visibleKey = findVisibleKey();
    state.update({
      flip:
        Math.max(
          0,
          cards.findIndex(({ note }) => note.key === visibleKey),
        ) + 1,
      side: "",
    });
    scrollTo(0, 0);
    return getElement("advance").focus();
  }
  const noteIndex = filterNotes(notes, state.values).findIndex(({ note }) => note === cards[index].note);
  const pageIndex = Math.floor(Math.max(0, noteIndex) / PAGE_SIZE);
  state.update({ flip: "", side: "", page: pageIndex ? pageIndex + 1 : "" });
  getElement("list").children[noteIndex % PAGE_SIZE]?.scrollIntoView({ block: "center" });
}
