// One conflict or change: its timeline, and its facts side by side.

const FACTS_A_PAGE = 6;
const MOST_LANES = 3 * FACTS_A_PAGE;

/** The parts of a triple that an entry's facts share, and those that tell them apart. */
function sharedParts(facts, entry) {
  const same = (part) =>
    entry.facts.every((fact) => facts[part].at(fact) === facts[part].at(entry.facts[0]));
  const shared = PARTS.filter(same);
  if (shared.length === PARTS.length) shared.pop();
  return { shared, distinct: PARTS.filter((part) => !shared.includes(part)) };
}

function entryName({ kind, number }) {
  return `${kind === "change" ? "Change" : "Conflict"} ${number}`;
}

function fileName(path) {
  return path.split(/[/\\]/).at(-1) || path;
}

function claimsOfFact(audit, fact) {
  const claims = claimsOf(audit, fact.index);
  const place = (claim) =>
    set(make("span", `${fileName(claim.input)}, row ${claim.row}`), { title: claim.input });
  const partial =
    fact.claims > claims.length &&
    make("small", `Only the ${claims.length} most trusted are here; claims.csv has them all.`);
  return claimList(claims, fact.claims, place, partial);
}

/** A conflict's facts, the most probable first. In a long one, those searched for come before. */
function ranked({ facts }, entry, tests) {
  if (entry.kind === "change") return entry.facts;
  const long = entry.facts.length > FACTS_A_PAGE;
  const rank = (fact) =>
    facts.confidence.at(fact) + (long ? 2 * tests.filter((test) => test(fact)).length : 0);
  const pairs = entry.facts.map((fact) => [rank(fact), fact]);
  return pairs.sort((one, other) => other[0] - one[0]).map((pair) => pair[1]);
}

/** The timeline of some facts, with any others that closed or trimmed them. */
function timelineOf(audit, entry, some, distinct) {
  const { facts } = audit;
  const closing = some
    .filter((fact) => facts.status.at(fact) === "superseded")
    .map((fact) => facts.by.at(fact));
  const records = [...new Set(present([some, closing]))].map((fact) => facts.record(fact));
  const parts = PARTS.filter(
    (part) => distinct.includes(part) || records.some((fact) => fact[part] !== records[0][part]),
  );
  // Under a `before` rule, a value like 1990 is taken for a year.
  const ordering = /^\S+ (strictly )?before /.test(entry.rule);
  audit.datePredicates ??= datePredicates(facts);
  const isDate = (fact) => ordering || audit.datePredicates.has(fact.predicate);
  return timeline(records, (fact) => phrase(fact, parts), isDate);
}

/** Null for a name with control characters, which no quoting makes safe to paste. */
function whyCommand(names) {
  if (names.some((name) => /\p{Cc}/u.test(name))) return null;
  const dashed = names.some((name) => name.startsWith("-"));
  return command("why", "--store", auditFolder(), dashed && "--", names);
}

/** `tests` are the search's, one for each term. */
function entryDetail(audit, entry, tests) {
  const { facts, summary } = audit;
  const { shared, distinct } = sharedParts(facts, entry);
  const order = ranked(audit, entry, tests);
  const lead = facts.record(order[0]);
  const which = (first, size) =>
    `${digits(first + 1)} to ${digits(Math.min(first + size, order.length))} of ${digits(order.length)}`;
  const [time, legend] = [make(""), make("")];

  const pages = new Pages("facts", FACTS_A_PAGE, (page, first) => {
    const lane = first - (first % MOST_LANES);
    const chart = timelineOf(audit, entry, order.slice(lane, lane + MOST_LANES), distinct);
    const part = order.length > MOST_LANES && make("small", ` facts ${which(lane, MOST_LANES)}`);
    fill(time, chart && [make("h3", "Timeline", part), chart]);
    const records = page.map((fact) => facts.record(fact));
    const heard = speaking(summary.signals, records);
    const waterfall = waterfalls(records, heard);
    fill(legend, signalLegend(summary.signals, heard));
    return [
      make(
        "h3",
        "Facts",
        order.length > FACTS_A_PAGE && make("small", ` ${which(first, FACTS_A_PAGE)}`),
      ),
      make(
        ".facts",
        records.map((fact) =>
          factCard(fact, phrase(fact, distinct), waterfall(fact), claimsOfFact(audit, fact)),
        ),
      ),
    ];
  });

  const cause =
    entry.kind === "change" ? "Superseded without a conflict" : ["Breaks ", make("b", entry.rule)];
  return [
    make(
      "header",
      make(
        "p.quiet",
        `${entryName(entry)} · ${count(order.length, "fact")}`,
        entry.dispute && ` · dispute ${entry.dispute} in disputes.csv`,
      ),
      make("h2", phrase(lead, shared.length ? shared : ["subject"])),
      make("p.cause", cause),
    ),
    time,
    pages.show(order),
    legend,
    whyCommand(present([lead.subject, shared.includes("predicate") && lead.predicate])),
  ];
}
