// Runs after MathJax's startup.js, core.js and input/tex-full.js, without a DOM.

// Anki's packages, except noerrors and noundefined, which suppress the errors to be reported.
const PACKAGES = `base action ams amscd bbox boldsymbol braket bussproofs cancel cases centernot
  color colortbl empheq enclose extpfeil gensymb html mathtools mhchem newcommand upgreek unicode
  verb configmacros tagformat textcomp`.split(/\s+/);

/** Return a TeX input processor that throws on errors, with post-filters if `withFilters`. */
function createInput(withFilters) {
  const input = new MathJax._.input.tex_ts.TeX({
    packages: PACKAGES,
    formatError(_, error) { throw error; },
  });
  input.setMmlFactory(new MathJax._.core.MmlTree.MmlFactory.MmlFactory());
  // The filters normalize a tree that has already parsed, and take over half of the total time.
  if (!withFilters) input.postFilters.items.length = 0;
  return input;
}

const documentStub = { outputJax: { getBBox: () => ({ w: 0, h: 0, d: 0 }) } };
const fastInput = createInput(false);
let filteredInput;
// The filters can fail on the nodes that these macros create.
const NEEDS_FILTERS = /\\(prescript|sideset|begin\{prooftree|[LR]\w+Label)/;

/** Return MathJax's error id and message for the TeX in `math`, or null if it is valid. */
function validateFormula(math) {
  try {
    const input = NEEDS_FILTERS.test(math) ? (filteredInput ??= createInput(true)) : fastInput;
    input.compile({ math, display: true, inputData: {} }, documentStub);
    return null;
  } catch (error) {
    return [error.id ?? "", String(error.message)];
  }
}

/** Return the names of all defined macros, without backslashes. */
function getMacroNames() {
  const names = [];
  for (const { item } of fastInput.parseOptions.handlers.get("macro")._configuration)
    if (item.map instanceof Map) names.push(...item.map.keys());
  return names;
}
