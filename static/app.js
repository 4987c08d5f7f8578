// Conveniences only: every page works without this file.
"use strict";

const announce = (text) => document.getElementById("status")?.replaceChildren(text);

// Copying. Browsers give the clipboard API only to HTTPS and localhost, and the older command to every page.

async function copy(control, text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    const field = Object.assign(document.createElement("textarea"), { value: text, className: "sr-only" });
    control.after(field);
    field.select();
    document.execCommand("copy");
    field.remove();
    control.focus();
  }
  control.classList.add("copied");
  announce("Copied");
  setTimeout(() => {
    control.classList.remove("copied");
    announce("");
  }, 1500);
}

function textToCopy(control) {
  if (control.matches("[data-copy-text]")) return control.dataset.copyText;
  if (control.matches("[data-copy]")) return control.parentElement.querySelector("code").textContent;
  return control.href + (control.pathname === location.pathname ? location.hash : "");
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-copy], [data-copy-link], [data-copy-text]");
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const text = textToCopy(control);
  copy(control, text).catch(() => prompt("The browser would not copy this:", text));
});

// The menus of the filter bar.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("focusin", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(null);
});

// A filter replaces the page, and the control that had the focus with it. Its successor gets the focus back.
let focusAfterSwap = null;

document.addEventListener("htmx:before:request", (event) => {
  if (event.detail.ctx.target !== document.body) return;
  const place = event.target.closest("[id]");
  focusAfterSwap = event.target.closest(".chips") ? "filter-skill" : place?.id;
});

document.addEventListener("htmx:finally:request", (event) => {
  if (event.detail.ctx.target !== document.body || event.detail.ctx.status !== "swapped") return;
  const place = document.getElementById(focusAfterSwap);
  if (document.activeElement === document.body) (place?.matches("details") ? place.firstElementChild : place)?.focus();
});

// A request that gets no page back leaves old results on show, so the page says so until one succeeds.

const setAway = (away) => document.getElementById("away")?.toggleAttribute("hidden", !away);

document.addEventListener("htmx:error", () => setAway(true));
document.addEventListener("htmx:after:request", (event) => {
  const { status, headers } = event.detail.ctx.response;
  // An error of the server's own is a page that explains itself, but a proxy's is not.
  const fromProxy = status >= 500 && !headers.get("Vary")?.includes("HX-Request-Type");
  setAway(fromProxy);
  if (fromProxy) event.preventDefault();
});

// What is typed into a form with data-keep stays in this tab until that form is sent, or is discarded by data-forget.
// With data-edited, the server has sent back unsaved text, which is newer than what was kept.

const keptFields = (form) => [...form.querySelectorAll("textarea, input:not([type]), input[name=base]")];

function keep(form) {
  const fields = keptFields(form);
  if (form.hasAttribute("data-edited") || fields.some((field) => field.value !== field.defaultValue)) {
    sessionStorage.setItem(form.dataset.keep, JSON.stringify(fields.map((field) => field.value)));
  } else {
    sessionStorage.removeItem(form.dataset.keep);
  }
}

function restoreForms() {
  for (const form of document.querySelectorAll("form[data-keep]")) {
    if (form.hasAttribute("data-edited")) keep(form);
    const values = JSON.parse(sessionStorage.getItem(form.dataset.keep)) ?? [];
    if (!keptFields(form).some((field, i) => i < values.length && field.type !== "hidden" && field.value !== values[i])) continue;
    keptFields(form).forEach((field, i) => (field.value = values[i]));
    form.closest("details")?.setAttribute("open", "");
    form.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// By then htmx is listening, so a restored draft gets its backtest.
document.addEventListener("htmx:after:process", restoreForms);
document.addEventListener("input", (event) => {
  const form = event.target.closest("form[data-keep]");
  if (form) keep(form);
});
document.addEventListener("submit", (event) => {
  if (event.target.matches(".account form")) sessionStorage.clear();
  sessionStorage.removeItem(event.target.dataset.keep);
});
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-forget]")) sessionStorage.removeItem(event.target.closest("form").dataset.keep);
});

// A very long run draws only some of its calls. A link to another one goes on to the page that has it.
function findCall() {
  const number = Number(location.hash.match(/^#call-(\d+)$/)?.[1]);
  if (!number || document.getElementById(location.hash.slice(1))) return;
  const fold = [...document.querySelectorAll("a[data-calls-from]")].find((a) => a.dataset.callsFrom <= number && number <= a.dataset.callsTo);
  if (fold) location.replace(fold.href.split("#")[0] + location.hash);
}

addEventListener("hashchange", findCall);
addEventListener("load", findCall);
