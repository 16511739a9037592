// Part of the page itself, so that it runs even if no file can be fetched.

(() => {
  /** @param {string} id */
  function explain(id) {
    const message = document.getElementById(id);
    if (message) message.hidden = false;
  }

  /** A browser never asks twice for a module that failed, so the whole page is loaded again. */
  async function reloadOnceAllArrives() {
    const files = [...document.querySelectorAll("[data-needed]")];
    const replies = await Promise.all(
      files.map((file) => fetch(file.getAttribute("src") || file.getAttribute("href") || "")),
    );
    if (replies.every((reply) => reply.ok)) location.reload();
    else retrySoon();
  }

  function retrySoon() {
    explain("unreachable");
    setTimeout(() => reloadOnceAllArrives().catch(retrySoon), 1000 + 3000 * Math.random());
  }

  /** @param {Event} event */
  function failed({ target }) {
    if (!(target instanceof Element)) explain("unsupported");
    else if (target.hasAttribute("data-needed")) retrySoon();
  }

  addEventListener("error", failed, true);
})();
