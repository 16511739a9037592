// Parts of a page that follow what happens on the server.

const LIVE_MS = 2000;

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {string} address */
async function get(address) {
  // A failed poll needs no handling: the next one may work.
  return fetch(address).catch(() => null);
}

/**
 * Say above the live part why it has stopped changing.
 * @param {Element} region
 * @param {string} text
 */
function warn(region, text) {
  const banner = Object.assign(document.createElement("p"), {
    className: "banner warn",
    role: "alert",
    textContent: text,
  });
  region.before(banner);
  return banner;
}

/** @param {Response | null} reply */
function troubleWith(reply) {
  const stopped = "This page is not being kept up to date";
  if (!reply || reply.status >= 500) return `${stopped}: the server cannot be reached.`;
  if (reply.redirected && new URL(reply.url).pathname === "/login")
    return `${stopped}: you are logged out. Reload it to log in.`;
  return reply.ok ? "" : `${stopped}: it was deleted, or is no longer shared with you.`;
}

/** Keep each `data-live` element as the server would draw it now, here or at the address given. */
export async function keepLive() {
  const regions = document.querySelectorAll("[data-live]");
  const first = regions[0];
  let warning = /** @type {Element | null} */ (null);
  while (first) {
    await pause(LIVE_MS);
    if (document.hidden) continue;
    const reply = await get(first.getAttribute("data-live") || location.href);
    const trouble = troubleWith(reply);
    if (warning?.textContent !== trouble) {
      warning?.remove();
      warning = trouble ? warn(first, trouble) : null;
    }
    if (!reply || trouble) continue;
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    // Each showing has a key of its own, which is no change to the page.
    const key = document.querySelector("[name=page_key]")?.getAttribute("value") ?? "";
    for (const field of page.querySelectorAll("[name=page_key]")) field.setAttribute("value", key);
    for (const region of regions) {
      const fresh = page.getElementById(region.id);
      const inUse = region.querySelector(":focus-visible") || getSelection()?.toString();
      if (fresh && !inUse && !fresh.isEqualNode(region))
        region.replaceChildren(...fresh.childNodes);
    }
  }
}
