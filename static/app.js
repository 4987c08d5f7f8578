// Conveniences only: every page works without this file.
"use strict";

async function copy(control, text) {
  await navigator.clipboard.writeText(text);
  const status = document.getElementById("status");
  control.classList.add("copied");
  status.textContent = "Copied";
  setTimeout(() => {
    control.classList.remove("copied");
    status.textContent = "";
  }, 1500);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

// Browsers refuse the clipboard to a page served over plain HTTP. A link is then followed, and a command selected.
document.addEventListener("click", (event) => {
  closeMenus(event.target);
  const link = event.target.closest("a[data-copy-link]");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    copy(link, link.href).catch(() => location.assign(link.href));
  }
  const button = event.target.closest("button[data-copy]");
  if (button) {
    const code = button.parentElement.querySelector("code");
    copy(button, code.textContent).catch(() => getSelection().selectAllChildren(code));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(null);
});
