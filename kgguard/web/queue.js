// The queue of disputes, and the answers that a person gives to them.

const QUEUED = 100; // disputes; the next are fetched when these are done
const MOST_CARDS = 9; // one for each digit

class Queue {
  constructor() {
    Object.assign(this, { disputes: [], done: [], place: 0, facts: [], turn: Promise.resolve() });
    this.search = set(make("input"), {
      type: "search",
      placeholder: "Search subjects and predicates",
      ariaLabel: "Search disputes",
      onchange: () => this.inTurn(() => this.load()),
      onkeydown: (event) => {
        if (event.key === "Enter" || event.key === "Escape") this.search.blur();
      },
    });
    [this.found, this.list] = [make("p.quiet"), make(".list")];
    this.detail = set(make("section.panel"), { id: "detail", ariaLabel: "The chosen dispute" });
    const finder = set(make("section.panel", this.search, this.found, this.list), { id: "finder" });
    this.element = set(make("", finder, this.detail), { id: "browse" });
  }

  /** Steps run one after another, so that a key acts on the dispute that the last one brought. */
  inTurn(step) {
    this.turn = this.turn.then(step).catch(complain);
    return this.turn;
  }

  async load() {
    this.found.textContent = "Ranking the disputes…";
    const rows = await get("disputes", { search: this.search.value, limit: QUEUED });
    this.disputes = [...Map.groupBy(rows, (row) => row.dispute).values()];
    await this.open(0);
  }

  async open(place) {
    this.place = Math.min(Math.max(place, 0), this.disputes.length - 1);
    this.facts = [];
    this.drawList();
    const rows = this.disputes[this.place];
    if (rows) this.facts = await explained(rows);
    fill(this.detail, rows ? this.drawDispute(rows) : this.drawEmpty());
    this.choose(0);
  }

  drawList() {
    const entry = (rows, place) => {
      const values = rows.slice(0, 4).map((row, at) => [at > 0 && " or ", named(row.object)]);
      const button = make(
        "button.entry",
        make("span.title", phrase(rows[0], ["subject", "predicate"])),
        make("small", percent(rows[0].confidence)),
        make("small", values),
        make("small", count(rows.length, "fact")),
      );
      const onclick = () => this.inTurn(() => this.open(this.disputes.indexOf(rows)));
      return set(button, { onclick, ariaCurrent: place === this.place });
    };
    const { length } = this.disputes;
    this.found.textContent = length ? `The next ${digits(length)}, most informative first` : "";
    fill(this.list, this.disputes.map(entry));
    const top = this.list.children[this.place]?.offsetTop ?? 0;
    this.list.scrollTop = top - this.list.clientHeight / 3; // the page itself stays where it is
  }

  drawEmpty() {
    const [title, text] = this.search.value
      ? ["No dispute matches", "Search looks at subjects and predicates."]
      : ["No disputes", "Whatever the evidence cannot settle will wait for you here."];
    return make(".empty", make("h2", title), make("p", text));
  }

  drawDispute(rows) {
    const { facts } = this;
    this.cards = [];
    const parts = facts.length ? comparison(facts, this.cards) : [];
    const disputed = facts.filter((fact) => fact.status === "disputed");
    this.cards.forEach((card, at) => {
      card.querySelector("h3").prepend(make("kbd", String(at + 1)));
      card.onclick = () => this.choose(at);
    });
    const rules = [...new Set(facts.flatMap((fact) => fact.rules))];
    const all = disputed.length === 2 ? "Both are true" : `All ${disputed.length} are true`;
    const press = (key) => () => this.press(key);
    return [
      make(
        "header",
        make("h2", entityLink(rows[0].subject), " ", phrase(rows[0], ["predicate"])),
        rules.length > 0 && make("p.cause", "Breaks ", make("b", rules.join(", "))),
        rows.length > MOST_CARDS && make("p.quiet", `These are its ${MOST_CARDS} likeliest facts.`),
        !disputed.length && make("p.notice", "This dispute has changed since the queue was made."),
      ),
      make(
        ".actions",
        facts.length > 0 && action("Accept", "A", press("a"), ".accepted"),
        facts.length > 0 && action("Reject", "R", press("r"), ".rejected"),
        disputed.length > 1 && action(all, "B", press("b")),
        action("Skip", "J", press("j")),
        action("Undo", "U", press("u")),
        make("small", make("kbd", "←"), " ", make("kbd", "→"), " or a digit picks a fact"),
      ),
      parts,
    ];
  }

  choose(at) {
    if (at < 0 || at >= this.facts.length) return;
    this.chosen = at;
    this.cards.forEach((card, place) => (card.ariaCurrent = place === at));
  }

  /** False if the key means nothing here. */
  press(key) {
    const chosen = () => this.facts.slice(this.chosen, this.chosen + 1);
    const [next, previous] = [1, -1].map((step) => () => this.open(this.place + step));
    const step = {
      a: () => this.answer(chosen(), 1),
      r: () => this.answer(chosen(), 0),
      b: () => {
        const disputed = this.facts.filter((fact) => fact.status === "disputed");
        return disputed.length > 1 && this.answer(disputed, 1);
      },
      u: () => this.undo(),
      j: next,
      k: previous,
      arrowdown: next,
      arrowup: previous,
      arrowright: () => this.choose(this.chosen + 1),
      arrowleft: () => this.choose(this.chosen - 1),
      "/": () => this.search.focus(),
    }[key];
    if (step) this.inTurn(step);
    else if (/^[1-9]$/.test(key)) this.inTurn(() => this.choose(key - 1));
    else return false;
    return true;
  }

  /** A dispute leaves the queue once none of its facts is disputed. */
  async answer(facts, label) {
    if (!facts.length) return;
    const answers = facts.map(({ subject, predicate, fact }) => ({ subject, predicate, fact, label }));
    const rows = this.disputes[this.place];
    const outcome = await post("decide", { answers });
    if (outcome.run !== null) this.done.push({ run: outcome.run, rows });
    const what = facts.map((fact, at) => [at > 0 && " and ", make("b", named(fact.object))]);
    const undo = action("Undo", "U", () => this.press("u"));
    say(make("span", label ? "Accepted " : "Rejected ", what, ". ", outcomeText(outcome)), undo);
    const [now] = await Promise.all([explained(rows), drawStatus()]);
    if (!now.some((fact) => fact.status === "disputed")) this.disputes.splice(this.place, 1);
    await (this.disputes.length ? this.open(this.place) : this.load());
  }

  async undo() {
    if (!this.done.length) return say("Nothing to undo here. Earlier answers are under Runs.");
    const { run, rows } = this.done.pop();
    const outcome = await post("undo", { run }).catch((error) => {
      this.done.push({ run, rows });
      throw error;
    });
    say(`Undid run ${run}. ${outcomeText(outcome)}`);
    const same = (other) => other[0].fact === rows[0].fact;
    if (!this.disputes.some(same)) this.disputes.splice(Math.max(this.place, 0), 0, rows);
    await Promise.all([this.open(this.disputes.findIndex(same)), drawStatus()]);
  }
}

/** A dispute's facts as the store has them now, and then the others that they conflict with. */
async function explained(rows) {
  const explain = async ({ subject, predicate, object, fact }) => {
    const short = encodeURIComponent(object).length < 4000; // a URL has its limits
    const found = await get("why", { subject, predicate, ...(short && { object }) });
    return found.filter((each) => each.fact === fact);
  };
  const own = (await Promise.all(rows.map(explain))).flat();
  own.sort((one, other) => (one.status === "rejected") - (other.status === "rejected"));
  const rivals = new Map(own.flatMap((fact) => fact.rivals).map((rival) => [rival.fact, rival]));
  for (const row of rows) rivals.delete(row.fact);
  const others = [...rivals.values()].slice(0, Math.max(MOST_CARDS - own.length, 0));
  return [...own, ...(await Promise.all(others.map(explain))).flat()].slice(0, MOST_CARDS);
}
