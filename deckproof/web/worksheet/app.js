// Fills each question with its card, and shrinks whatever would not fit on a page.

// The printable height of Letter, the shorter paper, less the header of a sheet's first page.
const MAX_QUESTION_HEIGHT = (205 / 25.4) * 96;
// A question that needs less than this to fit would be illegible, so it continues on the next page.
const MIN_QUESTION_ZOOM = 0.6;

// Paper cannot expand a section. A reminder that several questions share is printed once.
function expandDetails(sheet) {
  const reminders = new Set();
  for (const details of sheet.querySelectorAll("details")) {
    details.open = true;
    if (!details.matches(".reminder")) continue;
    if (reminders.has(details.innerHTML) || sheet.matches(".dp-key")) details.remove();
    reminders.add(details.innerHTML);
  }
}

// Paper cannot scroll, so each box that would is scaled down instead.
function fitWidth(frame) {
  for (const box of [...frame.querySelectorAll("mjx-container, table")].reverse()) {
    const ratio = box.clientWidth / box.scrollWidth;
    if (ratio < 0.995) box.style.zoom = 0.98 * ratio;
  }
  const ratio = frame.clientWidth / frame.scrollWidth;
  if (ratio < 0.995) frame.firstChild.style.zoom = 0.98 * ratio;
}

function fitHeight(frame) {
  const side = frame.parentNode;
  if (side.offsetHeight <= MAX_QUESTION_HEIGHT) return;
  side.style.setProperty("--dp-lines", Math.min(3, side.style.getPropertyValue("--dp-lines")));
  const ratio = MAX_QUESTION_HEIGHT / side.offsetHeight;
  if (ratio < 1 && ratio >= MIN_QUESTION_ZOOM) side.style.zoom = ratio;
}

// Put each sheet's label and the page number at the foot of its pages, which may get separated.
function labelPages(sheets) {
  const rules = sheets.map((sheet, index) => {
    sheet.style.page = `sheet${index}`;
    const content = `${JSON.stringify(`${sheet.dataset.label} · page `)} counter(page)`;
    return `@page sheet${index} { @bottom-center { content: ${content}; color: #555; font: 8pt system-ui, sans-serif } }`;
  });
  document.head.append(createElement("style", "", rules.join("\n")));
}

mathJaxReady.then(() => {
  const { styles, media, sides } = PAGE_DATA;
  const [sheets, containers] = [".dp-sheet", ".dp-side"].map((selector) => [...document.querySelectorAll(selector)]);
  setCardStyles(styles, media);
  const frames = sides.map(([kind, ordinal, html], index) =>
    containers[index].appendChild(createCardFrame(html, kind, ordinal, media)),
  );
  sheets.forEach(expandDetails);
  labelPages(sheets);
  typesetMath(frames);
  // Images have their sizes once the page has loaded. An unattended print starts right after that.
  const fitFrames = () => [fitWidth, fitHeight].forEach((fit) => frames.forEach(fit));
  if (document.readyState === "complete") fitFrames();
  else addEventListener("load", fitFrames);
});
