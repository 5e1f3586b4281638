// Conveniences only: every page works without this script.

const POLL_MILLISECONDS = 700;

async function follow(panel) {
  try {
    const response = await fetch(panel.dataset.progress);
    if (response.status === 204) return location.reload();
    if (response.ok) panel.innerHTML = await response.text();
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

document.querySelector("[data-most-bytes]")?.addEventListener("change", ({ target }) => {
  const limit = Number(target.dataset.mostBytes);
  const isLarge = target.files[0]?.size > limit;
  target.setCustomValidity(isLarge ? `This file is over ${limit / 1e6} MB. Use a part of it.` : "");
});

// A verdict compares exactly two runs.
const ticks = [...document.querySelectorAll("input[name=run]")];
function requireTwo() {
  const count = ticks.filter((tick) => tick.checked).length;
  ticks[0]?.setCustomValidity(count === 2 ? "" : "Tick exactly two runs to compare.");
}
ticks.forEach((tick) => tick.addEventListener("change", requireTwo));
addEventListener("pageshow", requireTwo);
