// In a frame on another site, a browser may deny the cookie that Streamlit needs for an upload.
// The file box and Paste are then replaced by a link that opens the app in its own tab.

import { addressOf } from "./actions.js";
import { lacksUploadCookie } from "../internals.js";
import { element, rootOf } from "../page/dom.js";

function isOnAnotherSite() {
  try {
    return !top.location.href;
  } catch {
    return true;
  }
}

export const uploadsAreBlocked = () => isOnAnotherSite() && lacksUploadCookie();

export function ownTabLink(/** @type {string} */ purpose) {
  const link = element("a", { class: "pg-own-tab", target: "_blank" }, `Open in a new tab to ${purpose}`);
  // The address changes with every control, so it is read as the link is used.
  const aim = () => {
    const query = new URLSearchParams(location.search);
    query.delete("embed");
    link.href = addressOf(`?${query}`);
  };
  aim();
  return Object.assign(link, { onpointerdown: aim, onclick: aim });
}

export function ownTab(/** @type {any} */ component) {
  if (!uploadsAreBlocked()) return;
  document.body.dataset.noUploads = "";
  rootOf(component, "pg-blocks").replaceChildren(ownTabLink("upload a file"));
}
