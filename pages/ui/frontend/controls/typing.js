// A text box whose value is the server's, except while it is typed in or has just been refused.

import { outbox } from "../connection/outbox.js";

/**
 * Returns the function that shows the server's value in the box.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {(text: string) => void} submit
 */
export function typedBox(input, submit) {
  let shown = "";
  // The number of the event that carried the text.
  let sentAs = 0;
  const stopEditing = () => delete input.dataset.editing;
  input.addEventListener("input", () => (input.dataset.editing = ""));
  input.addEventListener("blur", stopEditing);
  input.addEventListener("change", () => {
    if (!("editing" in input.dataset)) return;
    stopEditing();
    submit(input.value);
    sentAs = outbox.nextNumber;
  });
  return (/** @type {string} */ value) => {
    if ("editing" in input.dataset) return;
    // Refused text stays in the box until the next event, so that the user can correct it.
    const isUnchanged = sentAs === outbox.nextNumber && value === shown;
    const isRefused = isUnchanged && document.querySelector(".pg-latest") !== null;
    input.setAttribute("aria-invalid", `${isRefused}`);
    if (!isRefused) input.value = shown = value;
  };
}
