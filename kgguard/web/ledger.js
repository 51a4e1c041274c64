// The store as a whole: its sources, and its runs.

const MOST_SOURCES = 10000;
const RUNS_A_PAGE = 50;
const FATES = ["accepted", "superseded", "disputed", "rejected"];
const TRUST_NOTE =
  "Trust is the share of a source's contested claims that are taken to be right. The config " +
  "declares it, or an audit of the store learns it and apply pins that. Your answers count then.";

function emptyPanel(title, text) {
  return make("section.panel", make(".empty", make("h2", title), make("p", text)));
}

async function sourcesPage() {
  const sources = await get("sources", { limit: MOST_SOURCES });
  if (!sources.length) return emptyPanel("No sources yet", "Each claim's source will show here.");
  const shares = (source) =>
    FATES.filter((fate) => source[fate]).map((fate) => {
      const part = set(make(`span.${fate}`), { title: `${digits(source[fate])} ${fate}` });
      part.style.flexGrow = source[fate];
      return part;
    });
  const row = (source) => [
    [make("span.source", sourceName(source.source)), source.muted && make("small", " retracted")],
    make(".gauge", meter(source.trust), source.trust.toFixed(2)),
    source.basis,
    digits(source.claims),
    make(".shares", shares(source)),
    ...FATES.map((fate) => digits(source[fate])),
  ];
  const fates = FATES.map((fate) => ` ${fate[0].toUpperCase()}${fate.slice(1)}`);
  const headings = ["Source", "Trust", "Basis", " Claims", "How they fared", ...fates];
  const pages = new Pages("sources", 25, (some) => table(headings, some.map(row)));
  const cut = sources.length === MOST_SOURCES && ` These are the ${digits(MOST_SOURCES)} largest.`;
  return make(
    "section.panel",
    make("h2", "Sources"),
    make("p.quiet.lead", TRUST_NOTE, cut),
    pages.show(sources),
  );
}

async function runsPage(before) {
  const runs = await get("runs", { limit: RUNS_A_PAGE, ...(before && { before }) });
  if (!runs.length) return emptyPanel("No runs", "Each change to the store is a run.");
  const undo = async ({ run, command }) => {
    if (!confirm(`Take back run ${run}, the ${command}?`)) return;
    const outcome = await post("undo", { run });
    set(queue, { disputes: [], done: queue.done.filter((each) => each.run !== run) });
    await route();
    say(`Undid run ${run}. ${outcomeText(outcome)}`);
  };
  const row = (run) => [
    digits(run.run),
    when(run.at),
    run.command,
    make("bdi", run.command === "undo" ? `of run ${run.note}` : run.note),
    run.undone
      ? make("span.quiet", "undone")
      : !["undo", "erase", "install"].includes(run.command) &&
        set(make("button.link", "Undo"), {
          ariaLabel: `Undo run ${run.run}`,
          onclick: () => undo(run).catch(complain),
        }),
  ];
  const older = set(make("a", "Older runs"), { href: `#runs/${runs.at(-1).run}` });
  return make(
    "section.panel",
    make("h2", "Runs"),
    table([" Run", "When", "Command", "Input", " "], runs.map(row)),
    runs.length === RUNS_A_PAGE && make("p.pager", older),
  );
}
