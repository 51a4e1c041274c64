// An entity: its facts by predicate, and every decision that was made on them.

const FACTS_A_PAGE = 6;
const RANKS = ["disputed", "accepted", "superseded", "rejected", "withdrawn"];

async function entityPage(name) {
  const search = set(make("input"), {
    type: "search",
    value: name,
    placeholder: "An entity's name, label or IRI",
    ariaLabel: "Entity",
    onchange: () => (location.hash = `entity/${encodeURIComponent(search.value.trim())}`),
  });
  const facts = name ? await get("why", { subject: name }) : [];
  const [title, text] = name
    ? ["No such entity", ["The store has no fact about ", named(name), "."]]
    : ["Look up an entity", "See what holds, what held before, and who said so."];
  const slots = [...Map.groupBy(facts, (fact) => fact.predicate).values()];
  const sections = new Pages("predicates", 10, (some) => some.map(slotSection));
  return facts.length
    ? [make("section.panel", search), sections.show(slots), historySection(facts)]
    : make("section.panel", search, make(".empty", make("h2", title), make("p", text)));
}

function slotSection(facts) {
  const rank = (fact) => RANKS.indexOf(fact.status) - fact.confidence / 2;
  const pages = new Pages("facts", FACTS_A_PAGE, (some) => comparison(some).slice(0, -1));
  return make(
    "section.panel.slot",
    make("h2", phrase(facts[0], ["subject", "predicate"])),
    pages.show(facts.toSorted((one, other) => rank(one) - rank(other))),
  );
}

function historySection(facts) {
  const decisions = facts.flatMap((fact) => fact.history.map((step) => ({ ...fact, ...step })));
  decisions.sort((one, other) => other.decided_at.localeCompare(one.decided_at));
  const row = (each) => [
    when(each.decided_at),
    digits(each.run),
    [phrase(each, ["predicate", "object"]), make("small", " ", period(each.valid_from, each.valid_to))],
    badge(each.status),
    percent(each.confidence),
    each.reason,
  ];
  const headings = ["Decided", " Run", "Fact", "Status", " Confidence", "Reason"];
  const pages = new Pages("decisions", 25, (some) => table(headings, some.map(row)));
  return make("section.panel", make("h2", "History"), pages.show(decisions));
}
