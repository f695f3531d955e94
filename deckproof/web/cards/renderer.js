// Displays the HTML from renderer.py as Anki's reviewer does. `REVIEWER_CSS` and `FONT_URLS` come from page.py.
//
// In Anki a card is a whole page. Here it is a frame, in which <anki-html> and <anki-body> replace
// <html> and <body>, and a note type's CSS is rewritten to match.

const ACTIVE_ELEMENTS = "script, meta, link, base, iframe, frame, object, embed, template, set, animate";
const ACTIVE_ATTRIBUTE = /^(?:on|popover|command|form)|^(?:name|action|autofocus|autoplay|srcset|ping|target)$/;
const cardStyles = document.head.appendChild(document.createElement("style"));
let noteKinds = [];

// Return `css` restricted to the scope that `prelude` selects. `media` maps file names to URLs.
function buildScopedCss(css, prelude, media) {
  const resolveUrl = (match, _, name) => (Object.hasOwn(media, name) ? `url("${media[name]}")` : match);
  // Parsing balances the braces, so that no rule can leave the scope.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css.replace(/url\(\s*(["']?)(.*?)\1\s*\)/g, resolveUrl));
  const rewriteRules = (rules) => {
    for (const rule of rules) {
      // Each replacement has the specificity of the original.
      if (rule instanceof CSSStyleRule)
        rule.selectorText = rule.selectorText
          .replace(/(?<=^|[\s>+~(,])(html|body)(?![\w-])/g, "anki-$1")
          .replaceAll(":root", ".anki-root");
      rewriteRules(rule.cssRules ?? []);
    }
  };
  rewriteRules(sheet.cssRules);
  // The frame is the card's window, so a query of the window's width applies to the frame.
  const rules = [...sheet.cssRules].map((rule) =>
    rule.cssText.replace(/^@media (?:(?:only )?screen and )?(\((?:m..-)?width[^(){]*\)) \{/, "@container $1 {"),
  );
  return `@scope ${prelude} {${rules.join("\n")}}`;
}

// Install `styles`, the CSS of each note type by kind.
function setCardStyles(styles, media) {
  noteKinds = Object.keys(styles);
  const scopeStyle = (kind, index) => buildScopedCss(REVIEWER_CSS + styles[kind], `(.dp-type${index})`, media);
  const css = noteKinds.map(scopeStyle).join("\n");
  if (cardStyles.textContent === css) return;
  cardStyles.textContent = css;
  paintCanvases(document.querySelectorAll(".dp-frame"));
}

// Return `html` as a fragment that runs no script, navigates nowhere and cannot affect the page.
function parseCardHtml(html, media) {
  // The content of a <template> is inert, so nothing loads or runs before it is sanitized.
  const template = document.createElement("template");
  template.innerHTML = html;
  const selectAll = (selector) => template.content.querySelectorAll(selector);
  // A form's fields can shadow its methods, so this calls the prototype's.
  for (const element of selectAll(`form, ${ACTIVE_ELEMENTS}`)) Element.prototype.remove.call(element);
  for (const element of selectAll("*"))
    for (const name of element.getAttributeNames()) if (ACTIVE_ATTRIBUTE.test(name)) element.removeAttribute(name);
  for (const element of selectAll("[id^=dp-]")) element.removeAttribute("id");
  for (const link of selectAll("a, area")) {
    link.removeAttribute("xlink:href");
    if (!/^(?:https?|mailto):/i.test(link.getAttribute("href"))) link.removeAttribute("href");
    link.setAttribute("target", "_blank");
  }
  for (const element of selectAll("[src]")) {
    const name = element.getAttribute("src");
    if (Object.hasOwn(media, name)) element.setAttribute("src", media[name]);
    else if (!name.startsWith("data:")) element.removeAttribute("src");
  }
  for (const image of selectAll("img:not([alt])")) image.alt = "Image";
  return template.content;
}

// Return a frame that shows `html`, a side of the card `ordinal` of a note of type `kind`.
// Call `typesetFrames` once it is in the document.
function createCardFrame(html, kind, ordinal, media) {
  const content = parseCardHtml(html, media);
  const styles = [...content.querySelectorAll("style")].map((style) => {
    style.remove();
    return createElement("style", "", buildScopedCss(style.textContent, "", media));
  });
  const side = Object.assign(createElement("div", "", content), { id: "qa", dir: "auto" });
  const root = createElement("anki-html", "anki-root", createElement("anki-body", `card card${ordinal + 1}`, side));
  const canvas = createElement("div", `dp-canvas dp-type${noteKinds.indexOf(kind)}`, ...styles, root);
  const frame = createElement("div", "dp-frame", canvas);
  applyNightClasses(frame);
  return frame;
}

function applyNightClasses(frame) {
  const isNight = document.documentElement.classList.contains("dp-night");
  frame.querySelector("anki-html").classList.toggle("night-mode", isNight);
  for (const name of ["nightMode", "night_mode"]) frame.querySelector("anki-body").classList.toggle(name, isNight);
}

function setNightMode(isNight) {
  document.documentElement.classList.toggle("dp-night", isNight);
  const frames = document.querySelectorAll(".dp-frame");
  frames.forEach(applyNightClasses);
  paintCanvases(frames);
}

// A browser extends the background of <body> over its margins, and so must a frame.
function paintCanvases(frames) {
  const colors = [...frames].map((frame) => getComputedStyle(frame.querySelector("anki-body")).backgroundColor);
  frames.forEach((frame, index) => (frame.firstChild.style.backgroundColor = colors[index]));
}

// Finish `frames`, which must be in the document because MathJax measures the surrounding font.
function typesetFrames(frames) {
  paintCanvases(frames);
  typesetMath(frames);
  const boxes = frames.flatMap((frame) => [frame, ...frame.querySelectorAll("mjx-container, table, pre")]);
  // A keyboard can scroll only what it can focus.
  for (const box of boxes.filter((box) => box.scrollWidth > box.clientWidth + 1)) box.tabIndex = 0;
}

function typesetMath(elements) {
  // The site loads MathJax only once a card has a formula.
  if (!MathJax.typeset) return;
  MathJax.typeset(elements);
  // Otherwise MathJax's list of formulas would retain every card.
  MathJax.typesetClear();
}

// Resolves once the MathJax script has run, with the configuration that Anki uses.
const mathJaxReady = new Promise((resolve) => {
  window.MathJax = {
    tex: {
      displayMath: [["\\[", "\\]"]],
      processEscapes: false,
      processEnvironments: false,
      processRefs: false,
      packages: { "[+]": ["noerrors", "mathtools"], "[-]": ["textmacros"] },
    },
    options: { enableMenu: false },
    startup: {
      typeset: false,
      ready() {
        for (const face of Object.values(MathJax._.output.chtml.fonts.tex_ts.TeXFont.defaultFonts))
          face.src = face.src.replace(/%%URL%%\/([\w.-]+)/, (_, name) => FONT_URLS[name]);
        // `\require` may enable a package in the bundle, and never loads a script.
        const packages = [...MathJax._.input.tex.Configuration.ConfigurationHandler.keys()];
        MathJax.config.tex.require = {
          defaultAllow: false,
          allow: Object.fromEntries(packages.map((name) => [name, true])),
        };
        MathJax.startup.defaultReady();
        resolve();
      },
    },
  };
});
