// Handles the site's controls. A control only changes `state` or `session`; `renderSite` shows them.

const FILTER_NAMES = ["search", "chapter", "tag"];
const VIEWS = {
  browse: { heading: "Browse", prepare: prepareBrowseView },
  practice: { heading: "Practice", prepare: preparePracticeView },
};
const NIGHT_STORAGE_KEY = "deckproof night";
const state = new UrlState(["view", "card", ...FILTER_NAMES, "page"], renderSite);
const siteTitle = document.title;
let renderCount = 0;
let shownLocation = null;

const getViewName = ({ view, card }) => (card ? "browse" : Object.hasOwn(VIEWS, view) ? view : "home");

async function renderSite() {
  const [values, renderId] = [state.values, ++renderCount];
  const name = getViewName(values);
  renderNavigation(name, values);
  try {
    if (name === "home") return await typesetDescription();
    const [catalog, matches] = await Promise.all([loadCatalog(), findCards(values)]);
    // A later call has newer state, and its data may have loaded first.
    if (renderId !== renderCount) return;
    const showView = matches.length ? await VIEWS[name].prepare(matches, values) : () => reportNoMatch(values);
    if (renderId !== renderCount) return;
    renderFilters(catalog, values);
    getElement(name).hidden = !matches.length;
    showView();
  } catch (error) {
    getElement("error").hidden = false;
    console.error(error);
  }
}

// Show the parts of the view `name` that need no data.
function renderNavigation(name, values) {
  for (const view of ["home", "browse", "practice"]) {
    getElement(`${view}-tab`).ariaCurrent = view === name ? "page" : null;
    if (view !== "home") getElement(`${view}-tab`).href = state.formatFragment({ view, card: "", page: "" });
    if (view !== name) getElement(view).hidden = true;
  }
  const isHome = name === "home";
  getElement("home").hidden = !isHome;
  getElement("error").hidden = true;
  getElement("heading").hidden = getElement("result").hidden = isHome;
  getElement("filters").hidden = isHome || Boolean(values.card);
  getElement("clear").hidden = !["card", ...FILTER_NAMES].some((key) => values[key]);
  getElement("search").hidden =
    name === "practice" && !values.search && document.activeElement !== getElement("search");
  setControlValue(getElement("search"), values.search);
  const heading = values.card ? "Shared card" : VIEWS[name]?.heading;
  getElement("heading").textContent = heading ?? "";
  document.title = heading ? `${heading} · ${siteTitle}` : siteTitle;
  // As after loading a page, the keyboard and a screen reader continue from the new view's top.
  const location = `${name} ${values.card}`;
  if (shownLocation && shownLocation !== location) {
    (isHome ? getElement("home").querySelector("h1") : getElement("heading")).focus();
    scrollTo(0, 0);
  }
  shownLocation = location;
}

function renderFilters(catalog, values) {
  for (const [name, label, names] of [
    ["chapter", "All chapters", catalog.chapters],
    ["tag", "All tags", catalog.tags],
  ]) {
    setTreeOptions(getElement(name), label, names, values[name]);
    getElement(name).hidden = getElement(name).length === 1;
  }
}

function reportNoMatch(values) {
  getElement("status").textContent = values.card ? "This card is no longer in the deck." : "No card matches.";
}

async function typesetDescription() {
  if (!hasMath(getElement("description").textContent)) return;
  await loadMathJax();
  typesetMath([getElement("description")]);
}

function selectNightMode(isNight) {
  getElement("night").ariaPressed = isNight;
  setNightMode(isNight);
}

// The choice overrides the system's setting, and lasts for one visit if storage is blocked.
function bindNightButton() {
  let choice = null;
  try {
    choice = JSON.parse(localStorage.getItem(NIGHT_STORAGE_KEY));
  } catch {}
  selectNightMode(choice ?? matchMedia("(prefers-color-scheme: dark)").matches);
  getElement("night").onclick = () => {
    selectNightMode(getElement("night").ariaPressed !== "true");
    try {
      localStorage.setItem(NIGHT_STORAGE_KEY, getElement("night").ariaPressed);
    } catch {}
  };
}

function handleKeyDown(event) {
  if (hasModifierKey(event) || event.target.matches("input, select")) return;
  const isControl = event.target.matches("button, summary, audio, video");
  const practiceBindings = { " ": !isControl && advancePractice, 1: retryPracticeCard };
  const focusSearch = () => getElement("search").focus();
  const action = (!getElement("practice").hidden && practiceBindings[event.key]) || (event.key === "/" && focusSearch);
  if (!action) return;
  event.preventDefault();
  action();
}

function bindControls() {
  for (const name of FILTER_NAMES)
    getElement(name).oninput = ({ target }) => state.updateFilters({ [name]: target.value });
  getElement("clear").onclick = () => {
    location.hash = `view=${getViewName(state.values)}`;
    getElement("heading").focus();
  };
  const stepPage = (step) => () => selectPage(Number(getElement("page").value) + step);
  getElement("page").oninput = stepPage(0);
  getElement("previous-page").onclick = stepPage(-1);
  getElement("next-page").onclick = stepPage(1);
  getElement("advance").onclick = advancePractice;
  getElement("again").onclick = retryPracticeCard;
  addEventListener("keydown", handleKeyDown);
  bindNightButton();
}

bindControls();
renderSite();
