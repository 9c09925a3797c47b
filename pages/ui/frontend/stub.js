// Hands a component to its renderer in the shared script, which is sent only once.
export default async function (/** @type {any} */ component) {
  /** @type {any} */
  const shared = window;
  if (!shared.playground) {
    await new Promise((resolve) => addEventListener("playground-ready", resolve, { once: true }));
  }
  return shared.playground.RENDERER(component);
}
