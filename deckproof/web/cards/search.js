// Matches a query against the text from search.py. `SYMBOL_NAMES` comes from page.py.

const PUNCTUATION_FOLDS = { "−": "-", "–": "-", "—": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "⁄": "/" };

// Remove the differences that a keyboard cannot easily type: case, accents, ϕ or φ, x² or x^2.
function foldText(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\\^_]/g, "")
    .replace(/[^\0-\x7f]/g, (character) => PUNCTUATION_FOLDS[character] ?? character);
}

// Return `text` in the form that `matchesQuery` takes, in which both λ and "lambda" are found.
function createSearchKey(text) {
  const folded = foldText(text);
  const spelledOut = folded.replace(/[^\0-\x7f]/g, (character) => SYMBOL_NAMES[character] ?? character);
  return spelledOut === folded ? folded : `${folded} ${spelledOut}`;
}

const parseQuery = (query) => foldText(query).split(/\s+/).filter(Boolean);
const matchesQuery = (searchKey, words) => words.every((word) => searchKey.includes(word));
const isInSubtree = (name, root) => !root || name === root || name.startsWith(`${root}::`);

// Fill `select` with the `::`-separated `names` and their ancestors, as an indented tree.
// `selectedName` is listed even if it is not among them, so that the filter is visible.
function setTreeOptions(select, allLabel, names, selectedName) {
  const root = new Map();
  for (const name of new Set([...names, selectedName].filter(Boolean)))
    name.split("::").reduce((node, part) => node.get(part) ?? node.set(part, new Map()).get(part), root);
  const createOptions = (node, prefix, indent) =>
    [...node].flatMap(([part, children]) => [
      new Option(indent + part.replaceAll("_", " "), prefix + part),
      ...createOptions(children, `${prefix}${part}::`, `${indent}\u2002`),
    ]);
  select.replaceChildren(new Option(allLabel, ""), ...createOptions(root, "", ""));
  select.value = selectedName;
}
