// What the audit ran on: its rules, sources and inputs, and the commands that follow it.

const ROWS_A_PAGE = 10;

/** A table in pages. A heading that starts with "#" is that of a column of numbers. */
function pagedTable(noun, headings, cells) {
  const cell = (tag) => (content, column) =>
    make(headings[column][0] === "#" ? `${tag}.number` : tag, content);
  const head = () => make("tr", headings.map((text) => text.replace("#", "")).map(cell("th")));
  return new Pages(noun, ROWS_A_PAGE, (page) =>
    make(
      "table",
      make("thead", head()),
      make(
        "tbody",
        page.map((item) => make("tr", cells(item).map(cell("td")))),
      ),
    ),
  );
}

function titledTable(title, items, headings, cells) {
  const heading = make(
    "h3",
    title,
    make("small", ` ${items.length ? digits(items.length) : "none"}`),
  );
  return [
    heading,
    items.length > 0 && pagedTable(title.toLowerCase(), headings, cells).show(items),
  ];
}

function rulesSection({ rules, skipped, unmatched, suggested }) {
  return [
    suggested && [
      set(make("h3", "Suggested rules"), { id: "suggested" }),
      make("p.quiet", "Mined from the data, and saved as suggested.toml."),
      set(make("pre", suggested), { tabIndex: 0 }),
    ],
    titledTable("Rules used", rules, ["Rule", "#Conflicts"], (each) => [
      each.rule,
      digits(each.conflicts),
    ]),
    titledTable("Skipped constraints", skipped, ["Constraint", "Why"], (each) => [
      each.constraint,
      each.why,
    ]),
    titledTable("Unmatched rules", unmatched, ["Rule that found nothing to check"], (rule) => [
      rule,
    ]),
  ];
}

function sourcesSection(sources) {
  const pages = pagedTable("sources", ["Source", "#Claims", "Trust", "Basis"], (row) => {
    const { source, claims, trust, basis } = sources.record(row);
    return [
      sourceName(source),
      digits(claims),
      make(".gauge", trust.toFixed(2), meter(trust)),
      basis,
    ];
  });
  const search = set(make("input"), {
    type: "search",
    ariaLabel: "Search sources",
    placeholder: "Search sources",
  });
  const orders = ["Most claims", "Most trusted", "Least trusted"].map((text) => new Option(text));
  const order = set(make("select", orders), { ariaLabel: "Order of sources" });
  search.oninput = order.oninput = () => {
    const tests = searchTerms(search.value).map((term) => sources.source.holding(term));
    const rows = [...Array(sources.length).keys()].filter((row) =>
      tests.every((test) => test(row)),
    );
    const sign = [0, -1, 1][order.selectedIndex];
    pages.show(rows.sort((one, other) => sign * (sources.trust.at(one) - sources.trust.at(other))));
  };
  search.oninput();
  return [
    make(
      "p.quiet",
      "Trust is the share of its claims that a source is taken to get right: declared in the config, ",
      "learned from how it agrees with others, or the default.",
    ),
    sources.length > ROWS_A_PAGE && make(".filters", search, order),
    pages.element,
  ];
}

function inputsSection({ inputs, notes, ignored }) {
  return [
    pagedTable("inputs", ["Input", "#Claims"], (each) => [each.name, digits(each.claims)]).show(
      inputs,
    ),
    ignored > 0 &&
      make("p.quiet", `Ignored ${count(ignored, "claim")} with a placeholder for a value.`),
    titledTable("Notes", notes, ["On reading the inputs"], (note) => [note]),
  ];
}

function nextSection({ inputs, suggested, rules, facts }) {
  const folder = auditFolder();
  const names = inputs.map((each) => each.name);
  const suffixes = new Set(names.map((name) => /\.\w+$/.exec(name.replace(/\.gz$/, ""))?.[0]));
  const cleaned = `cleaned${(suffixes.size === 1 && [...suffixes][0]) || ".csv"}`;
  const files = suffixes.has(undefined) ? "INPUT" : names; // a data frame has no path
  const step = (text, ...words) => [make("p", text), command(words)];
  return [
    suggested &&
      step(
        "Keep the right suggested rules in kgguard.toml, and audit again.",
        "audit",
        files,
        "--config",
        "kgguard.toml",
      ),
    !suggested &&
      !rules.length &&
      step("Declare some rules, and audit again.", "audit", files, "--config", "kgguard.toml"),
    step("Write the cleaned graph. Disputed facts stay in it.", "export", folder, "--out", cleaned),
    facts.disputed > 0 &&
      step(
        "Or settle each dispute by its best guess.",
        "export",
        folder,
        "--out",
        cleaned,
        "--best",
      ),
    step("Ask about any subject, in a conflict or not.", "why", "--store", folder, "SUBJECT"),
    make(
      "p.quiet",
      "Beside this page are facts, claims and conflicts, in full, as CSV and Parquet.",
    ),
  ];
}
