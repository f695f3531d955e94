// Renders one note as a row: its cards, and a sidebar with its claims and diagnostics.

const VERDICT_ICONS = { wrong: "✗", doubtful: "?", accepted: "○", unchecked: "–", verified: "✓", computed: "✓" };
const OLD_NOTICE = { severity: "old", message: "This is the last version that could be read." };
const LATEX_NOTICE = {
  severity: "warning",
  message: "the deck has no image for this card's [latex], so MathJax typesets it here",
  hint: "Anki shows it only if LaTeX is installed; add the image to media/, or use \\(…\\)",
};

function formatValue(value) {
  if (Array.isArray(value)) return `(${value.map(formatValue).join(", ")})`;
  return typeof value === "number" ? String(Number(value.toPrecision(8))) : value;
}

function formatVerdict({ verdict, computed, reason }) {
  const details = [computed !== null && `computed ${formatValue(computed)}`, reason].filter(Boolean);
  return `${VERDICT_ICONS[verdict]} ${verdict}` + (details.length ? `: ${details.join("; ")}` : "");
}

function createItem(className, heading, ...children) {
  return createElement("div", `dp-item ${className}`, createElement("b", "", heading), ...children);
}

function createDiagnosticElement({ severity, message, hint, location }) {
  const details = createElement("div", "dp-muted", [hint, location].filter(Boolean).join(" · "));
  return createItem(severity === "old" ? "dp-warning" : `dp-${severity}`, severity, ` ${message}`, details);
}

const formatNoteLabel = (note) => [note.id, note.location].filter(Boolean).join(" · ");

function createSidebar(note, variantIndex) {
  const { claims, hasLatexFallback } = note.variants[variantIndex];
  const diagnostics = [note.isOld && OLD_NOTICE, ...note.diagnostics, hasLatexFallback && LATEX_NOTICE];
  const sidebar = createElement("div", "dp-sidebar", createElement("div", "dp-muted dp-label", formatNoteLabel(note)));
  if (note.variants.length > 1) sidebar.append(createVariantStepper(note, variantIndex));
  sidebar.append(...diagnostics.filter(Boolean).map(createDiagnosticElement));
  if (note.answer) {
    const { status, missing } = note.answer;
    sidebar.append(createItem(`dp-claim dp-${status}`, `Answer ${status}`, missing && `: it needs ${missing}`));
  }
  for (const claim of claims)
    sidebar.append(
      createItem(`dp-claim dp-${claim.verdict}`, formatVerdict(claim), createElement("code", "", claim.text)),
    );
  if (note.uncoveredNumbers.length)
    sidebar.append(createItem("dp-claim dp-unchecked", "", `Unverified numbers: ${note.uncoveredNumbers.join(", ")}`));
  return sidebar;
}

function createVariantStepper(note, variantIndex) {
  const count = note.variants.length;
  const createStepButton = (icon, ariaLabel, step) => {
    const button = createButton("", icon, () => {
      const row = button.closest(".dp-row");
      selectVariant(note, (variantIndex + step) % count);
      row.querySelector(`.dp-sidebar [aria-label="${ariaLabel}"]`).focus({ preventScroll: true });
    });
    return Object.assign(button, { ariaLabel });
  };
  const buttons = [createStepButton("‹", "Previous variant", count - 1), createStepButton("›", "Next variant", 1)];
  const label = `Variant ${variantIndex + 1} of ${count}: ${note.variants[variantIndex].values}`;
  return createElement("div", "dp-toolbar", ...buttons, label);
}

// Show a variant of `note` in `row`: every card, or only the one at `cardIndex`. Return the new
// frames, which need typesetting. A question has no sidebar or marks, which could reveal the answer.
function updateRow(row, { note, variantIndex, cardIndex, isAnswer = true }) {
  const variant = note.variants[variantIndex];
  const mediaUrls = variant.media.map((name) => deck.media[name]);
  const version = JSON.stringify([note.getVersion(), variantIndex, cardIndex, isAnswer, mediaUrls]);
  if (row.version === version) {
    row.querySelector(":scope > .dp-sidebar > .dp-label")?.replaceChildren(formatNoteLabel(note));
    return [];
  }
  const cards = cardIndex === undefined ? variant.cards : [variant.cards[cardIndex] ?? variant.cards[0]];
  const frames = cards.map(([ordinal, question, answer]) => {
    const frame = createCardFrame(isAnswer ? answer : removeMarkers(question), note.kind, ordinal, deck.media);
    markClaims(frame, variant.claims);
    return frame;
  });
  row.version = version;
  row.classList.toggle("dp-old", note.isOld);
  row.replaceChildren(createElement("div", "", ...frames), isAnswer ? createSidebar(note, variantIndex) : "");
  return frames;
}
