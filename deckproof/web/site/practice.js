// The practice view: the matching cards in random order, in short rounds. A missed card comes back.

const ROUND_SIZE = 10;
// The number of cards that are shown before a missed one returns.
const RETRY_DISTANCE = 3;
// By catalog entry, so that a card never has the same numbers twice in a row.
const lastVariants = new Map();
let session = null;

function shuffleItems(items) {
  const keyed = items.map((item) => [Math.random(), item]);
  return keyed.sort(([first], [second]) => first - second).map(([, item]) => item);
}

class PracticeSession {
  // `filters` identifies the selection that `entries` came from.
  constructor(entries, filters) {
    Object.assign(this, { entries, filters, unseen: [] });
    this.startRound();
  }

  startRound() {
    if (!this.unseen.length) this.unseen = shuffleItems(this.entries);
    this.queue = this.unseen.splice(0, ROUND_SIZE);
    this.roundSize = this.queue.length;
    this.missed = new Set();
    // The card on screen, with its variant and side; null until it has loaded.
    this.current = null;
  }

  // Show the answer; or count it as known; or, after the last card, start a round.
  advance() {
    if (!this.queue.length) this.startRound();
    else if (this.current?.isAnswer) this.takeEntry();
    else if (this.current) this.current.isAnswer = true;
  }

  retryCard() {
    if (!this.current?.isAnswer) return;
    const entry = this.takeEntry();
    this.missed.add(entry);
    this.queue.splice(RETRY_DISTANCE, 0, entry);
  }

  takeEntry() {
    this.current = null;
    return this.queue.shift();
  }
}

// Load the next of `matches` to practice, and return a function that shows it.
async function preparePracticeView(matches, values) {
  const filters = JSON.stringify(FILTER_NAMES.map((name) => values[name]));
  if (session?.filters !== filters)
    session = new PracticeSession(
      matches.map(({ entry }) => entry),
      filters,
    );
  const [entry] = session.queue;
  const card = entry && (await loadCard(entry));
  return () => {
    if (card && !session.current) {
      lastVariants.set(entry, drawVariant(card, lastVariants.get(entry)));
      session.current = { variantIndex: lastVariants.get(entry), isAnswer: false };
      scrollTo(0, 0);
    }
    const { current, roundSize, queue } = session;
    const content = card ? createSideFrame(card, current.variantIndex, current.isAnswer) : createRoundSummary();
    getElement("practice-card").replaceChildren(content);
    if (card) typesetFrames([content]);
    if (current?.isAnswer) scrollToAnswer(content);
    Object.assign(getElement("progress"), { max: roundSize, value: roundSize - queue.length });
    getElement("status").textContent = `${roundSize - queue.length} of ${roundSize} done`;
    getElement("advance-label").textContent = !card ? "Next round" : current.isAnswer ? "Got it" : "Show answer";
    if (document.activeElement === getElement("again")) getElement("advance").focus();
    getElement("again").hidden = !current?.isAnswer;
  };
}

// As in Anki, an answer that would start low on the screen is scrolled into view.
function scrollToAnswer(frame) {
  const answerTop = frame.querySelector("#answer")?.getBoundingClientRect().top ?? 0;
  scrollBy(0, Math.max(0, answerTop - innerHeight * 0.4));
}

function createRoundSummary() {
  const { roundSize, missed, unseen, entries } = session;
  const progress = unseen.length
    ? `${unseen.length} of ${entries.length} cards are still to come.`
    : "That was every card.";
  const score = createElement("h2", "", `${roundSize - missed.size} of ${roundSize}`);
  return createElement(
    "div",
    "dp-round-summary",
    score,
    "right at the first try",
    createElement("p", "dp-muted", progress),
  );
}

function advancePractice() {
  session?.advance();
  renderSite();
}

function retryPracticeCard() {
  session?.retryCard();
  renderSite();
}
