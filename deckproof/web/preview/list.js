// The list view: one page of rows.

const PAGE_SIZE = 100;

// Show the page `pageNumber` (1-based) of `matches`.
// Unchanged rows stay in the DOM, so that the browser's scroll anchoring keeps the position.
function renderList(matches, pageNumber) {
  const [list, pageCount] = [getElement("list"), Math.max(1, Math.ceil(matches.length / PAGE_SIZE))];
  const pageIndex = toIndex(pageNumber, pageCount);
  const pageMatches = matches.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE);
  const keys = new Set(pageMatches.map(({ note }) => note.key));
  for (const row of [...list.children]) if (!keys.has(row.key)) row.remove();
  const rows = new Map([...list.children].map((row) => [row.key, row]));
  const frames = pageMatches.flatMap((match, index) => {
    const { key } = match.note;
    const row = rows.get(key) ?? Object.assign(createElement("article", "dp-row"), { key });
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    return updateRow(row, match);
  });
  typesetFrames(frames);
  const formatRange = (index) => `${index * PAGE_SIZE + 1}–${Math.min((index + 1) * PAGE_SIZE, matches.length)}`;
  const createOption = (_, index) => new Option(formatRange(index), index + 1, false, index === pageIndex);
  getElement("page").replaceChildren(...Array.from({ length: pageCount }, createOption));
  getElement("page").hidden = pageCount === 1;
  getElement("next-page").hidden = pageIndex === pageCount - 1;
}

function selectPage(pageNumber) {
  state.update({ page: pageNumber > 1 ? pageNumber : "" });
  scrollTo(0, 0);
}

// Return the key of the first row that the header does not cover.
function findVisibleKey() {
  const headerBottom = getElement("alerts").getBoundingClientRect().bottom;
  return [...getElement("list").children].find((row) => row.getBoundingClientRect().bottom > headerBottom + 20)?.key;
}
