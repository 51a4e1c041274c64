// The server's API, and what the pages share: its facts as cards, and a line on what was done.

const SIGNALS = JSON.parse(byId("signals").textContent);
const MOST_CLAIMS = 100; // shown for one fact
const A_DATE = /^-?\d{4,9}-\d\d(-|$)/;

let askingForToken = null;

/** The token stays in this tab. */
function askForToken() {
  const dialog = byId("login");
  askingForToken ??= new Promise((resolve) => {
    const wrong = sessionStorage.getItem("token");
    byId("hint").textContent = wrong ? "That was not it." : "It is the value of KGGUARD_TOKEN.";
    dialog.onclose = () => {
      sessionStorage.setItem("token", byId("token").value.replace(/[^!-~]/g, ""));
      byId("token").value = "";
      askingForToken = null;
      resolve();
    };
    dialog.showModal();
  });
  return askingForToken;
}

async function request(path, options) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json" };
    if (token) headers.Authorization = `Bearer ${token}`;
    const response = await fetch(path, { ...options, headers }).catch(() => {
      throw new Error("The server does not answer.");
    });
    if (response.status === 401) {
      if (token === sessionStorage.getItem("token")) await askForToken();
      continue;
    }
    const body = await response.json().catch(() => ({ error: `Status ${response.status}.` }));
    if (!response.ok) throw new Error(body.error);
    return body;
  }
}

const get = (path, query = {}) => request(`${path}?${new URLSearchParams(query)}`);
const post = (path, body) => request(path, { method: "POST", body: JSON.stringify(body) });

function say(...parts) {
  set(fill(byId("toast"), parts), { hidden: false, className: "" });
}

function complain(error) {
  set(fill(byId("toast"), error.message), { hidden: false, className: "rejected" });
}

function action(text, key, onclick, kind = "") {
  return set(make(`button.action${kind}`, key && make("kbd", key), text), { onclick });
}

function outcomeText({ run, decisions, skipped }) {
  if (run === null) return "Nothing changed.";
  const counts = Object.entries(decisions).map(([status, number]) => `${digits(number)} ${status}`);
  const left = skipped.length ? ` ${count(skipped.length, "slot")} changed since, and stayed.` : "";
  return `Run ${run}: ${counts.join(", ") || "no new decision"}.${left}`;
}

async function drawStatus() {
  const { store, facts, waiting, lag } = await get("status");
  set(byId("store"), { textContent: store.replace(/^\/.*\//, ""), title: store });
  const statuses = ["accepted", "superseded", "disputed", "rejected"];
  fill(
    byId("counts"),
    statuses.map((status) => make(`span.badge.${status}`, `${digits(facts[status])} ${status}`)),
    waiting > 0 && `${count(waiting, "event")} waiting for watch, the oldest ${Math.round(lag)} s`,
  );
  return facts;
}

const when = (time) => set(make("time", time.slice(0, 19).replace("T", " ")), { title: "UTC" });

function entityLink(name) {
  return set(make("a", named(name)), { href: `#entity/${encodeURIComponent(name)}` });
}

function table(headings, rows) {
  const heading = (text) => make(text.startsWith(" ") ? "th.number" : "th", text.trim());
  const cell = (content, at) => make(headings[at].startsWith(" ") ? "td.number" : "td", content);
  return make(
    "table",
    make("thead", make("tr", headings.map(heading))),
    make(
      "tbody",
      rows.map((cells) => make("tr", cells.map(cell))),
    ),
  );
}

/** An explanation, in the shape that the charts and cards take. */
function asRecord(fact) {
  const shares = Object.entries(fact.signals).map(([name, share]) => [`signal_${name}`, share]);
  return { ...fact, ...Object.fromEntries(shares), grounds: fact.grounds.join("\n") || null };
}

function storedClaims({ claims }) {
  const place = (claim) =>
    claim.withdrawn
      ? ["withdrawn ", when(claim.withdrawn)]
      : ["first seen ", when(claim.first_seen), claim.muted && " · its source is retracted"];
  const shown = claims.toSorted((one, other) => other.trust - one.trust).slice(0, MOST_CLAIMS);
  return claimList(shown, claims.length, place);
}

/** Facts side by side, under their timeline. `cards` is filled with theirs. */
function comparison(facts, cards = []) {
  const records = facts.map(asRecord);
  const differing = PARTS.filter((part) => facts.some((fact) => fact[part] !== facts[0][part]));
  const label = (fact) => phrase(fact, differing.length ? differing : ["object"]);
  const dated = (fact) =>
    facts.some((each) => each.predicate === fact.predicate && A_DATE.test(each.value)) ||
    fact.rules.some((rule) => /^\S+ (strictly )?before /.test(rule));
  const heard = speaking(SIGNALS, records);
  const [chart, waterfall] = [timeline(records, label, dated), waterfalls(records, heard)];
  cards.push(...records.map((r) => factCard(r, label(r), waterfall(r), storedClaims(r))));
  return [chart, make(".facts", cards), signalLegend(SIGNALS, heard)];
}
