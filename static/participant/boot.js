// Part of the page itself, so that it runs even if no file can be fetched.

(() => {
  /** @param {string} id */
  function explain(id) {
    const message = document.getElementById(id);
    if (message) message.hidden = false;
  }

  /** A browser never asks twice for a module that failed, so the whole page is loaded again. */
  function reloadSoon() {
    explain("unreachable");
    // Reloading without a connection would leave the browser's error page, which tries nothing.
    const reloadIfThere = () =>
      fetch("/healthz").then((reply) => (reply.ok ? location.reload() : reloadSoon()), reloadSoon);
    setTimeout(reloadIfThere, 1000 + 3000 * Math.random());
  }

  /** @param {Event} event */
  function failed({ target }) {
    if (!(target instanceof Element)) explain("unsupported");
    else if (target.hasAttribute("data-needed")) reloadSoon();
  }

  addEventListener("error", failed, true);
})();
