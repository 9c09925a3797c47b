// Marks the lines of code that a film's frame runs, and brings them into view in their own box.

export function markStages(/** @type {string[]} */ stages) {
  const box = document.querySelector(".pg-code");
  if (!box) return;
  const before = box.querySelector(".running");
  const lines = [...box.querySelectorAll("code")];
  for (const line of lines) line.classList.toggle("running", stages.includes(line.dataset.stage ?? ""));
  const running = lines.filter((line) => line.matches(".running"));
  const isSeen = (/** @type {HTMLElement} */ line) =>
    line.offsetTop >= box.scrollTop && line.offsetTop + line.offsetHeight <= box.scrollTop + box.clientHeight;
  // A film opens on its last frame, but the code is read from the top.
  const hasMoved = before && running.length && before !== running[0];
  if (hasMoved && !running.every(isSeen)) box.scrollTop = running[0].offsetTop - 40;
}
