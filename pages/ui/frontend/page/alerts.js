// A new warning that is even partly off the screen, as on a phone, is repeated where the user is looking.

import { element } from "./dom.js";
import { outbox } from "../connection/outbox.js";

const TOP_BAR_PX = 56;
const READABLE_SHARE = 0.9;

export function watchAlerts() {
  let known = new Set();
  /** @type {Element | undefined} */
  let original;
  const echo = element("button", { type: "button", class: "pg-echo", hidden: "" });
  echo.onclick = () => original.scrollIntoView({ block: "center" });
  const inView = new IntersectionObserver(
    (entries) => {
      echo.hidden = entries.at(-1).intersectionRatio >= READABLE_SHARE || !original.isConnected;
      if (echo.hidden) inView.disconnect();
    },
    { rootMargin: `-${TOP_BAR_PX}px 0px 0px`, threshold: READABLE_SHARE },
  );
  const look = () => {
    const alerts = [...document.querySelectorAll('.pg-notice[role="alert"]')];
    const standing = echo.hidden ? undefined : alerts.find((alert) => alert.textContent === echo.textContent);
    original = alerts.find((alert) => !known.has(alert.textContent)) ?? standing;
    known = new Set(alerts.map((alert) => alert.textContent));
    inView.disconnect();
    if (!original) return void (echo.hidden = true);
    echo.textContent = original.textContent;
    inView.observe(original);
  };
  document.body.append(echo);
  outbox.onIdle.add(() => requestAnimationFrame(look));
}
