// How a fact's signals add up, in log-odds. Each bar starts where the one above it ended.

const LONGEST_BAR = 10; // an answer's, which at its true size would flatten all the others

function signed(number) {
  const size = Math.abs(number).toFixed(2);
  return Number(size) === 0 ? size : `${number < 0 ? "−" : "+"}${size}`;
}

function steps(fact, signals) {
  let total = 0;
  return signals.map((signal) => {
    const [from, share] = [total, fact[`signal_${signal.name}`] ?? 0];
    total += signal.name === "answer" ? Math.sign(share) * LONGEST_BAR : share;
    return { ...signal, from, to: total, amount: share };
  });
}

/** The signals that say something about any of the facts. */
function speaking(signals, facts) {
  return signals.filter(({ name }) => facts.some((fact) => fact[`signal_${name}`]));
}

/** A function that charts any of the facts, all on one scale. */
function waterfalls(facts, signals) {
  const reached = facts.flatMap((fact) => steps(fact, signals).map((step) => step.to));
  const [low, high] = [Math.min(0, ...reached), Math.max(1, ...reached)];
  const share = (score) => 0.04 + (0.92 * (score - low)) / (high - low);
  const ticks = roundNumbers(low, high, 4);

  function row({ name, meaning, from, to, amount }, kind = to < from ? "against" : "for") {
    const track = make(
      ".track",
      ticks.map((tick) => span(make(tick ? "span.grid" : "span.grid.zero"), share(tick))),
      span(make("span.bar"), share(from), share(to)),
      kind !== "total" && span(make("span.connector"), share(to)),
    );
    const cells = [make("span", name), track, make("span.amount", signed(amount))];
    return set(make(`.step.${kind}`, cells), { title: meaning });
  }

  return (fact) => {
    const own = steps(fact, signals);
    const [to, amount] = [own.at(-1)?.to ?? 0, own.reduce((sum, step) => sum + step.amount, 0)];
    const total = { name: "total", meaning: "The signals' sum.", from: 0, to, amount };
    const axis = ticks.map((tick) =>
      span(make("span.tick", make("span", digits(tick))), share(tick)),
    );
    return make(
      "figure.waterfall",
      own.map((step) => row(step)),
      row(total, "total"),
      set(make(".step.axis", make("span", "log-odds"), make(".track", axis)), { ariaHidden: true }),
    );
  };
}

function signalLegend(signals, heard) {
  const silent = signals.filter((signal) => !heard.includes(signal));
  const list = (some) =>
    make(
      "dl",
      some.map(({ name, meaning }) => [make("dt", name), make("dd", meaning)]),
    );
  const names = silent.map((signal) => signal.name).join(", ");
  return make(
    ".signals",
    make("h3", "Reading the charts"),
    make(
      "p",
      "Signals add up in log-odds: 0 is even, and each +0.69 doubles the odds. ",
      "The percentage is the confidence, which weighs a fact's total against those of its rivals ",
      "and against none being right. For a superseded fact, it is that of what remains.",
    ),
    list(heard),
    silent.length > 0 && make("details", make("summary", `Silent here: ${names}`), list(silent)),
  );
}
