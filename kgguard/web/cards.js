// A fact as a card: its verdict, its signals and its claims.

const OPEN_CLAIMS = 3; // the others are folded away
const PARTS = ["subject", "predicate", "object"];

function phrase(fact, parts) {
  return parts.map((part, index) => [index > 0 && " ", make(`span.${part}`, named(fact[part]))]);
}

function claimItem(claim, place) {
  const details = present([
    period(claim.valid_from, claim.valid_to),
    claim.stated_confidence !== null && `stated confidence ${claim.stated_confidence}`,
    claim.observed_at && `observed ${claim.observed_at}`,
  ]);
  const title = claim.basis ? `${claim.basis} trust` : "";
  return make(
    "li.claim",
    make(
      ".spread",
      make("span.source", sourceName(claim.source)),
      set(make("span.trust", `trust ${claim.trust.toFixed(2)}`), { title }),
    ),
    make(
      "",
      make("span.spelling", named(claim.object)),
      details.map((text) => ` · ${text}`),
    ),
    claim.evidence && make("blockquote", make("bdi", claim.evidence)),
    make("small", place(claim)),
  );
}

/** Some of `total` claims. `place` says where one comes from. */
function claimList(claims, total, place, note) {
  const items = (some) =>
    make(
      "ul",
      some.map((claim) => claimItem(claim, place)),
    );
  const rest = claims.slice(OPEN_CLAIMS);
  const more = make("details", make("summary", `${rest.length} more`));
  more.addEventListener("toggle", () => more.append(items(rest)), { once: true });
  return make(
    ".claims",
    make("h4", count(total, "claim")),
    items(claims.slice(0, OPEN_CLAIMS)),
    rest.length > 0 && more,
    note,
  );
}

function factCard(fact, label, chart, claims) {
  const stated = period(fact.stated_from, fact.stated_to) || "without dates";
  const when = period(fact.valid_from, fact.valid_to);
  const canonical = localName(fact.value) !== localName(fact.object) && /\d/.test(fact.value);
  const details = present([
    fact.language && `@${fact.language}`,
    canonical && `read as ${localName(fact.value)}`,
    when !== fact.value && when,
    fact.status === "superseded" && `stated ${stated}`,
  ]);
  const best = set(make("span.badge.best", "★ best"), {
    title: "In the most probable consistent set",
  });
  return make(
    `article.fact.${fact.status}`,
    make(
      "header",
      make("h3", label),
      details.map((text) => make("p", make("small", text))),
    ),
    make(
      ".verdict",
      make(
        ".spread",
        make("span", badge(fact.status), " ", fact.best && best),
        set(make("b.confidence", percent(fact.confidence)), {
          title: `confidence ${fact.confidence}`,
        }),
      ),
      meter(fact.confidence),
      make("p.reason", fact.reason),
      ...(fact.grounds?.split("\n") ?? []).map((sentence) => make("p.grounds", sentence)),
    ),
    chart,
    claims,
  );
}
