// Conveniences only: every page works without this script.

const POLL_MILLISECONDS = 700;

// An update would take the focus from a link, or undo a selection.
function show(panel, html) {
  const isInUse = panel.contains(document.activeElement) || !getSelection().isCollapsed;
  if (!isInUse) panel.innerHTML = html;
}

async function follow(panel) {
  try {
    const response = await fetch(panel.dataset.progress);
    if (response.status === 204) return location.reload();
    if (response.ok) show(panel, await response.text());
  } catch {
    panel.textContent = "The server does not answer. Start it again, and resume the run here.";
  }
  setTimeout(follow, POLL_MILLISECONDS, panel);
}

document.querySelectorAll("[data-progress]").forEach(follow);

// An estimate describes the form as it was sent.
document.querySelector("#setup")?.addEventListener("input", (event) => {
  if (event.target.name !== "confirmed") document.querySelector("#estimate")?.remove();
});

// The checks follow what is said about the data.
let latestCheck = 0;
document.querySelector("#setup")?.addEventListener("change", async ({ target }) => {
  if (!target.matches("#data *, #goal")) return;
  const check = ++latestCheck;
  const body = new URLSearchParams(new FormData(target.form));
  const response = await fetch("/check", { method: "POST", body }).catch(() => null);
  const html = await response?.text();
  if (!html || check !== latestCheck) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const isNewTable = ["sheet", "header_row", "private"].includes(target.name);
  for (const part of document.querySelectorAll(isNewTable ? "[data-follows]" : "#checks")) {
    const update = fresh.getElementById(part.id);
    update?.querySelector("[autofocus]")?.removeAttribute("autofocus");
    if (update) part.replaceChildren(...update.childNodes);
  }
});

// A second click on a button would send its form twice.
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || form.matches("[data-downloads]")) return;
  if (submitter === form.pressed) return event.preventDefault();
  form.pressed = submitter;
  submitter.ariaBusy = true;
  addEventListener("pagehide", () => (form.pressed = submitter.ariaBusy = null));
});

document.querySelector("[data-most-bytes]")?.addEventListener("change", ({ target }) => {
  const limit = Number(target.dataset.mostBytes);
  const isLarge = target.files[0]?.size > limit;
  target.setCustomValidity(isLarge ? `This file is over ${limit / 1e6} MB. Use a part of it.` : "");
});

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`)?.click();
});

// A verdict compares exactly two runs.
const ticks = [...document.querySelectorAll("input[name=run]")];
function requireTwo() {
  const count = ticks.filter((tick) => tick.checked).length;
  ticks[0]?.setCustomValidity(count === 2 ? "" : "Tick exactly two runs to compare.");
}
ticks.forEach((tick) => tick.addEventListener("change", requireTwo));
addEventListener("pageshow", requireTwo);
