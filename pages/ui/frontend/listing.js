// Marks the lines of code that a film's frame runs, and brings them into view in their own box.

export function markStages(/** @type {string[]} */ stages) {
  const box = document.querySelector(".pg-code");
  if (!box) return;
  for (const line of box.querySelectorAll("code")) {
    line.classList.toggle("running", stages.includes(line.dataset.stage ?? ""));
  }
  /** @type {HTMLElement[]} */
  const running = [...box.querySelectorAll("code")].filter((line) => line.matches(".running"));
  const isSeen = (/** @type {HTMLElement} */ line) =>
    line.offsetTop >= box.scrollTop && line.offsetTop + line.offsetHeight <= box.scrollTop + box.clientHeight;
  if (running.length && !running.every(isSeen)) box.scrollTop = running[0].offsetTop - 40;
}
