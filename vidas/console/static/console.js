// Conveniences only: every page works without this file.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const closeMenus = (except) => all("details.menu[open]").forEach((menu) => (menu.open = menu === except));

for (const element of all("[data-needs-script]")) element.hidden = false;

// On a phone, a row of tabs may be wider than the screen.
for (const tab of all(".tabs [aria-current], .changes [aria-current]")) tab.parentNode.scrollLeft = tab.offsetLeft - 60;

for (const picture of all(".scrolls")) picture.scrollLeft = (picture.scrollWidth - picture.clientWidth) / 2;

async function copy(button) {
  const code = document.getElementById(button.dataset.copy);
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP to another machine, a page has no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = label), 2000);
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("details.menu"));
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-check-all]")) {
    for (const box of target.form.querySelectorAll("tbody [type=checkbox]")) box.checked = target.checked;
  }
});

// The second half of a double click would fail, as the first has already made the decision.
let submittedAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - submittedAt < 1000) event.preventDefault();
  else submittedAt = event.timeStamp;
});

// After an answer in a queue, its row is where it was on the screen, and the next has the focus.
document.addEventListener("submit", ({ target }) => {
  const row = target.closest("[data-keeps-place]");
  if (row) sessionStorage.rowTop = row.getBoundingClientRect().top;
});

const answered = document.getElementById("answered");
if (answered) {
  if (sessionStorage.rowTop) answered.style.scrollMarginTop = `${sessionStorage.rowTop}px`;
  answered.scrollIntoView();
  const next = answered.querySelector("button[name=type]") ? answered : answered.nextElementSibling;
  addEventListener("pageshow", () => next?.querySelector("[data-row]").focus({ preventScroll: true }));
}

for (const menu of all("details.menu")) {
  menu.addEventListener("toggle", () => menu.open && menu.querySelector("input[list]")?.focus());
}

// An arrow key changes a list, so the new page gives the focus back to it.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submit]")) return;
  target.form.action = `${location.pathname}#${target.id}`;
  target.form.requestSubmit();
});

function step(by) {
  const rows = all("[data-row]");
  const focused = rows.indexOf(document.activeElement);
  const from = focused < 0 ? rows.findIndex((row) => row.hasAttribute("aria-current")) : focused;
  rows[Math.max(0, Math.min(rows.length - 1, from + by))]?.focus();
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (event.key === "Escape") {
    if (isTyping) event.target.blur();
    event.target.closest("details.menu")?.querySelector("summary").focus();
    closeMenus(null);
  }
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  const keyed = all("[aria-keyshortcuts]").find((element) => element.ariaKeyShortcuts === event.key);
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  else if (event.key === "Enter" && event.target.matches("[type=checkbox]")) event.target.click(); // Not "Release".
  else if (keyed?.matches("input")) keyed.focus();
  else if (keyed) keyed.click();
  else return;
  event.preventDefault();
});

// An overview that is left open must not go on saying that all is well.
if (document.querySelector("[data-live]")) {
  const loaded = Date.now();
  setInterval(() => {
    const isIdle = !document.hidden && !document.activeElement.matches("input");
    if (isIdle && Date.now() - loaded > 60_000) location.reload();
  }, 2000);
}
