// Loads the scripts from data.py and MathJax, each once and only when it is needed.

const scriptPromises = new Map();

// Unlike `fetch`, a script element also loads from a `file:` URL. Resolves to the script's data.
function loadScript(src) {
  const load = (resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src });
    script.onload = () => resolve(script.data);
    script.onerror = () => {
      scriptPromises.delete(src);
      reject(new Error(`cannot load ${src}`));
    };
    document.head.append(script);
  };
  if (!scriptPromises.has(src)) scriptPromises.set(src, new Promise(load));
  return scriptPromises.get(src);
}

const loadData = (name) => loadScript(`${PAGE_DATA.dataDirectory}/${name}.js`);
const loadMathJax = () => loadScript(PAGE_DATA.mathJaxUrl).then(() => mathJaxReady);
const hasMath = (html) => /\\[([]/.test(html);

// Return the catalog, with an `entries` item for each card.
async function loadCatalog() {
  const catalog = await loadData("catalog");
  if (!catalog.entries) {
    setCardStyles(catalog.styles, catalog.media);
    catalog.entries = catalog.cards.map(([linkId, chapter, tags], index) => {
      return { index, linkId, chapter: catalog.chapters[chapter], tags: tags.map((tag) => catalog.tags[tag]) };
    });
  }
  return catalog;
}

// Return `{ entry, variantIndex }` for each card that matches the filters in `values`.
async function findCards(values) {
  const words = parseQuery(values.search);
  const [{ entries }, searchTexts] = await Promise.all([loadCatalog(), words.length && loadData("search")]);
  return entries.flatMap((entry) => {
    if (values.card) return entry.linkId === values.card ? { entry, variantIndex: 0 } : [];
    if (!isInSubtree(entry.chapter, values.chapter)) return [];
    if (values.tag && !entry.tags.some((tag) => isInSubtree(tag, values.tag))) return [];
    if (!words.length) return { entry, variantIndex: 0 };
    entry.searchKeys ??= searchTexts[entry.index].map((text) => createSearchKey([text, ...entry.tags].join(" ")));
    const variantIndex = entry.searchKeys.findIndex((key) => matchesQuery(key, words));
    return variantIndex < 0 ? [] : { entry, variantIndex };
  });
}

// Return the card of the catalog's `entry`, once everything that it needs has loaded.
async function loadCard(entry) {
  const chunk = await loadData(`cards-${Math.floor(entry.index / PAGE_DATA.chunkSize)}`);
  const card = chunk.cards[entry.index % PAGE_DATA.chunkSize];
  if (card.variants.flat().some(hasMath)) await loadMathJax();
  return { ...card, entry, media: chunk.media };
}

function createSideFrame(card, variantIndex, isAnswer) {
  return createCardFrame(card.variants[variantIndex][Number(isAnswer)], card.kind, card.ordinal, card.media);
}

// Return the index of a random variant of `card`, other than `previousIndex` if there is a choice.
function drawVariant(card, previousIndex) {
  const indexes = [...card.variants.keys()].filter((index) => index !== previousIndex);
  return indexes[Math.floor(Math.random() * indexes.length)] ?? 0;
}
