// Selects the notes that match the filters, and the variant of each to show.

const FILTER_NAMES = ["search", "deck", "tag", "verdict", "status"];
// By note key: the variant that the user stepped to, and the filters at that time.
const variantSelections = new Map();

const serializeFilters = (values) => JSON.stringify(FILTER_NAMES.map((name) => values[name]));

function selectVariant(note, index) {
  const { values } = note.variants[index];
  variantSelections.set(note.key, { index, values, filters: serializeFilters(state.values) });
  renderPreview();
}

// Return whether a claim of `variant` fails, or a diagnostic of `note` names its values.
function hasVariantProblem(note, variant) {
  const isNamed = ({ message }) => [...",)"].some((end) => message.includes(`(when ${variant.values}${end}`));
  return (
    note.diagnostics.some(isNamed) || variant.claims.some(({ verdict }) => ["wrong", "doubtful"].includes(verdict))
  );
}

function hasVerdict(note, variant, verdict) {
  if (verdict === "problem") {
    if (!note.diagnostics.some(({ severity }) => ["error", "warning"].includes(severity)))
      return variant.hasLatexFallback;
    return hasVariantProblem(note, variant) || !note.variants.some((other) => hasVariantProblem(note, other));
  }
  if (verdict === "accepted") return note.diagnostics.some(({ severity }) => severity === verdict);
  if (verdict === "unchecked" && note.uncoveredNumbers.length) return true;
  return variant.claims.some((claim) => claim.verdict === verdict);
}

// Return `{ note, variantIndex }` for each of `notes` that has a variant matching the filters in `values`.
function filterNotes(notes, values) {
  const [words, filters] = [parseQuery(values.search), serializeFilters(values)];
  return notes.flatMap((note) => {
    if (!isInSubtree(note.deckName, values.deck)) return [];
    if (values.status && note.answer?.status !== values.status) return [];
    if (values.tag && !note.tags.some((tag) => isInSubtree(tag, values.tag))) return [];
    const getSearchKey = (variant) =>
      (variant.searchKey ??= createSearchKey([variant.text, note.id, ...note.tags].join(" ")));
    const isMatch = (variant) =>
      (!values.verdict || hasVerdict(note, variant, values.verdict)) &&
      (!words.length || matchesQuery(getSearchKey(variant), words));
    const firstMatch = note.variants.findIndex(isMatch);
    if (firstMatch < 0) return [];
    const selection = variantSelections.get(note.key);
    if (!selection) return { note, variantIndex: firstMatch };
    // An edit may reorder the variants, so their values identify them where possible.
    const sameValues = note.variants.findIndex((variant) => variant.values === selection.values);
    const selected = sameValues >= 0 ? sameValues : selection.index % note.variants.length;
    return {
      note,
      variantIndex: selection.filters === filters || isMatch(note.variants[selected]) ? selected : firstMatch,
    };
  });
}
