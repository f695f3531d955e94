// Converts the private-use characters that delimit each mark (see marks.py) to highlighted spans.

const [START_BASE, END_BASE] = [0xf0000, 0xf8000];
const MARKER_PATTERN = /[\u{f0000}-\u{ffffd}]/gu;
// A formula is one token. A start marker includes the digit before it.
const TOKEN_PATTERN = /\\[([][^]*?\\[)\]]|\d?[\u{f0000}-\u{f7fff}]+|[\u{f8000}-\u{ffffd}]|[^]/gu;
const FAILED_VERDICTS = ["wrong", "doubtful", "accepted"];
const VERDICTS_BY_SEVERITY = [...FAILED_VERDICTS, "unchecked", "verified", "computed"];
// The marks after a variant's claims are its computed values.
const COMPUTED_VALUE = { text: "\\val", verdict: "computed", computed: null, reason: "" };

const removeMarkers = (text) => text.replace(MARKER_PATTERN, "");

// Remove the markers from the element `frame`, and highlight the text of each of `claims`.
function markClaims(frame, claims) {
  const walker = document.createTreeWalker(frame, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const openIndexes = new Set();
  for (const node of nodes) {
    if (!openIndexes.size && node.data.search(MARKER_PATTERN) < 0) continue;
    const runs = [];
    for (const [token] of node.data.matchAll(TOKEN_PATTERN)) {
      const markers = [...token.matchAll(MARKER_PATTERN)].map(([character]) => character.codePointAt(0));
      for (const marker of markers) if (marker < END_BASE) openIndexes.add(marker - START_BASE);
      const key = [...openIndexes].join();
      if (runs.at(-1)?.key === key) runs.at(-1).text += token;
      else runs.push({ key, text: token, indexes: [...openIndexes] });
      for (const marker of markers) openIndexes.delete(marker - END_BASE);
    }
    node.replaceWith(...runs.map((run) => createMark(run, claims)));
  }
}

// Return a node for `text`, which is inside the marks whose `indexes` are given.
function createMark({ text, indexes }, claims) {
  if (!indexes.length || !removeMarkers(text).trim()) return removeMarkers(text);
  const marked = indexes.map((index) => claims[index] ?? COMPUTED_VALUE);
  const failed = indexes.filter((index) => FAILED_VERDICTS.includes(claims[index]?.verdict));
  const tex =
    failed.length && failed.reduce((tex, index) => tex && markInFormula(tex, index, claims[index].verdict), text);
  const worstVerdict = VERDICTS_BY_SEVERITY.find((verdict) => marked.some((claim) => claim.verdict === verdict));
  const mark = createElement("span", tex ? "" : `dp-mark dp-${worstVerdict}`, removeMarkers(tex || text));
  mark.classList.toggle("dp-block", text.startsWith("\\["));
  mark.title = marked.map((claim) => `${claim.text}  ${formatVerdict(claim)}`).join("\n");
  return mark;
}

// Return `formula` with the range of the mark `index` in a `\class`, or "" if that would break it.
function markInFormula(formula, index, verdict) {
  const [startMarker, endMarker] = [START_BASE, END_BASE].map((base) => String.fromCodePoint(base + index));
  const match = formula.match(new RegExp(`^([^]*)${startMarker}([^]*)${endMarker}([^]*)$`, "u"));
  if (!match || !/^\\[([]/.test(formula)) return "";
  let [, before, body, after] = match;
  // marks.py moves a marker past a formula's first digit.
  if (/^..\d$/.test(removeMarkers(before))) [before, body] = [before.slice(0, 2), before.slice(2) + body];
  let groups = body.replace(/\\[{}]/g, "");
  while (/\{[^{}]*\}/.test(groups)) groups = groups.replace(/\{[^{}]*\}/g, "");
  const countMatches = (pattern) => groups.match(pattern)?.length ?? 0;
  const isBalanced =
    !/[{}&]|\\\\/.test(groups) && countMatches(/\\(?:left|begin)\b/g) === countMatches(/\\(?:right|end)\b/g);
  // Anki's MathJax shows a macro inside `\text` literally.
  const isInText = /\\(?:text\w*|mbox)\s*\{[^{}]*$/.test(before);
  return isBalanced && !isInText ? `${before}{\\class{dp-mark dp-${verdict}}{${body}}}${after}` : "";
}
