// Hands a component to its renderer in the shared script, which is sent only once.
export default async function (component) {
  if (!window.playground) {
    await new Promise((resolve) => addEventListener("playground-ready", resolve, { once: true }));
  }
  return window.playground.RENDERER(component);
}
