// Shows the page that the address names, and hands keys to the queue.

const queue = new Queue();
const PAGES = { queue: () => queue.element, entity: entityPage, sources: sourcesPage, runs: runsPage };

async function route() {
  const { hash } = location;
  const [, given, rest] = /^#?([a-z]*)\/?(.*)/s.exec(hash);
  const name = Object.hasOwn(PAGES, given) ? given : "queue";
  const main = document.querySelector("main");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  byId("toast").hidden = true;
  fill(main, make("p.empty", "Reading the store…"));
  try {
    const [page] = await Promise.all([PAGES[name](decodeURIComponent(rest)), drawStatus()]);
    if (hash !== location.hash) return;
    fill(main, page);
    if (name === "queue") {
      await queue.inTurn(() => (queue.disputes.length ? queue.open(queue.place) : queue.load()));
    }
  } catch (error) {
    fill(main, emptyPanel("This page could not be read", error.message));
  }
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, dialog");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const key = event.key.toLowerCase();
  // A key that is held down must not answer a dispute that nobody has seen.
  if (typing || modified || !queue.element.isConnected || (event.repeat && "arbu".includes(key))) {
    return;
  }
  if (queue.press(key)) event.preventDefault();
});
await route();
