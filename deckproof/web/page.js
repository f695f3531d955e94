// Helpers for the page around the cards.
"use strict";

// Collected before any card is shown, so that an id on a card cannot shadow one.
const pageElements = new Map([...document.querySelectorAll("[id^=dp-]")].map((element) => [element.id, element]));
const getElement = (name) => pageElements.get(`dp-${name}`);
const hasModifierKey = (event) => event.ctrlKey || event.metaKey || event.altKey;

// Convert the 1-based `position`, as typed in a URL, to an index below `count`.
const toIndex = (position, count) => Math.max(0, Math.min(Math.floor(position) || 1, count) - 1);

// Strings among `children` become text, never markup.
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function createButton(className, label, handleClick) {
  return Object.assign(createElement("button", className, label), { onclick: handleClick });
}

// Assigning an unchanged value would move the caret of a text box.
function setControlValue(control, value) {
  if (control.value !== value) control.value = value;
}

// The state of a page's controls: a string for each of `keys`, stored only in the URL fragment.
// Every change, including Back and Forward, calls `render`.
class UrlState {
  constructor(keys, render) {
    this.keys = keys;
    this.render = render;
    addEventListener("popstate", render);
  }

  get values() {
    const params = new URLSearchParams(location.hash.slice(1));
    return Object.fromEntries(this.keys.map((key) => [key, params.get(key) ?? ""]));
  }

  // Return the fragment for the current state with `changes`.
  formatFragment(changes) {
    return `#${new URLSearchParams(Object.entries({ ...this.values, ...changes }).filter(([, value]) => value))}`;
  }

  // Apply `changes` as a new history entry or, if `isReplacement`, in the current one.
  update(changes, isReplacement = false) {
    const fragment = this.formatFragment(changes);
    if (fragment !== (location.hash || "#")) history[isReplacement ? "replaceState" : "pushState"](null, "", fragment);
    this.render();
  }

  // Apply the filter `changes`. A search is one history entry, however many keys it takes.
  updateFilters(changes) {
    this.update({ ...changes, page: "" }, Boolean(changes.search && this.values.search));
  }
}
