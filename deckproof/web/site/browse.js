// The browse view: one page of questions, each with a button that shows its answer.

const PAGE_SIZE = 20;

// Load the page of `matches` that `values` selects, and return a function that shows it.
async function prepareBrowseView(matches, values) {
  const pageCount = Math.max(1, Math.ceil(matches.length / PAGE_SIZE));
  const pageIndex = toIndex(values.page, pageCount);
  const pageMatches = matches.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE);
  const cards = await Promise.all(pageMatches.map(({ entry }) => loadCard(entry)));
  return () => {
    const articles = cards.map((card, index) => createCardArticle(card, pageMatches[index].variantIndex));
    getElement("cards").replaceChildren(...articles);
    typesetFrames(articles.map((article) => article.firstChild));
    getElement("status").textContent = values.card
      ? "This page’s address links to the card."
      : `${matches.length.toLocaleString("en")} ${matches.length === 1 ? "card" : "cards"}`;
    const createOption = (_, index) =>
      new Option(`Page ${index + 1} of ${pageCount}`, index + 1, false, index === pageIndex);
    getElement("page").replaceChildren(...Array.from({ length: pageCount }, createOption));
    getElement("pages").hidden = pageCount === 1;
    getElement("previous-page").disabled = pageIndex === 0;
    getElement("next-page").disabled = pageIndex === pageCount - 1;
  };
}

function createCardArticle(card, variantIndex) {
  let isAnswer = false;
  const showSide = (side) => {
    isAnswer = side;
    answerButton.textContent = isAnswer ? "Hide answer" : "Show answer";
    article.firstChild.replaceWith(createSideFrame(card, variantIndex, isAnswer));
    typesetFrames([article.firstChild]);
  };
  const showOtherVariant = () => {
    variantIndex = drawVariant(card, variantIndex);
    showSide(false);
  };
  const answerButton = createButton("dp-button dp-quiet", "Show answer", () => showSide(!isAnswer));
  const variantButton =
    card.variants.length > 1 ? createButton("dp-button dp-quiet", "New numbers", showOtherVariant) : "";
  const label = `card ${card.entry.index + 1}`;
  const link = createElement("a", "dp-button dp-quiet", "Link");
  Object.assign(link, { href: `#card=${card.entry.linkId}`, ariaLabel: `Link to ${label}` });
  const footer = createElement("footer", "", answerButton, variantButton, link);
  const article = createElement("article", "dp-card", createSideFrame(card, variantIndex, false), footer);
  return Object.assign(article, { ariaLabel: label });
}

function selectPage(pageNumber) {
  state.update({ page: pageNumber > 1 ? pageNumber : "" });
  getElement("heading").focus();
  scrollTo(0, 0);
}
