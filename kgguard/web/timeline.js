// Facts on one time axis. As in time.py, a bound is a range of instants, in seconds since 1970.

const DAY = 86400;
const YEAR = 365.2425 * DAY;
const CYCLE = 146097 * DAY; // 400 years, after which the calendar repeats
const ISO =
  /^(-?\d{4,9})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?)?)?)?$/;
const CLOCK_STEPS = [1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600];
const DAY_STEPS = [1, 2, 7, 14].map((days) => days * DAY);

const MARKS = {
  held: "holds",
  vague: "begins or ends somewhere in here",
  open: "no known start or end",
  lost: "stated, then closed or trimmed",
  point: "a date",
  reversed: "ends before it starts",
};

/** `Date` knows only some years, so the year is moved by whole cycles. Months count from 1. */
function midnight(year, month = 1, day = 1) {
  const cycles = Math.floor((year - 2000) / 400);
  return Date.UTC(year - 400 * cycles, month - 1, day) / 1000 + cycles * CYCLE;
}

function calendar(seconds) {
  const cycles = Math.floor(seconds / CYCLE);
  const iso = new Date((seconds - cycles * CYCLE) * 1000).toISOString();
  const year = Number(iso.slice(0, 4)) + 400 * cycles;
  return { year, month: iso.slice(5, 7), day: iso.slice(8, 10), clock: iso.slice(11, 19) };
}

/** The range that a date covers on its own clock. Null if it has no year or does not exist. */
function bound(text) {
  const match = ISO.exec(text ?? "");
  if (!match) return null;
  const [year, month, day, hour, minute, second] = match.slice(1, 7).map((part) => part && +part);
  const start = midnight(year, month, day);
  if (month === undefined) return { early: start, late: midnight(year + 1) };
  if (+calendar(start).month !== month || hour > 24 || minute > 59 || second > 60) return null;
  if (day === undefined) return { early: start, late: midnight(year, month + 1) };
  if (hour === undefined) return { early: start, late: start + DAY };
  const early = start + 3600 * hour + 60 * (minute ?? 0) + (second ?? 0);
  const width = minute === undefined ? 3600 : second === undefined ? 60 : 1;
  const zone = match[7]?.replace("Z", "+00:00");
  const offset = zone && Number(`${zone[0]}1`) * (3600 * zone.slice(1, 3) + 60 * zone.slice(4));
  return { early, late: early + width, offset };
}

/** The predicates with a value that can only be a date, unlike `1990`, which may be a number. */
function datePredicates(facts) {
  const predicates = new Set();
  for (let fact = 0; fact < facts.length; fact++) {
    if (/^-?\d{4,9}-\d\d(-|$)/.test(facts.value.at(fact))) predicates.add(facts.predicate.at(fact));
  }
  return predicates;
}

/** What there is to draw of a fact. */
function timesOf(fact, dated) {
  const point = dated ? bound(fact.value) : null;
  const texts = [fact.valid_from, fact.valid_to];
  const repeated = point && texts.every((text) => !text || text === fact.value);
  const [start, end] = repeated ? [] : texts.map(bound);
  const [statedStart, statedEnd] = [fact.stated_from, fact.stated_to].map(bound);
  const bounds = present([point, start, end, statedStart, statedEnd]);
  const unplaced = texts.filter((text) => text && !bound(text));
  return { fact, point, start, end, statedStart, statedEnd, bounds, unplaced };
}

/** A fact's marks, each as its kinds and the two instants that it lies between. */
function marksOf({ fact, point, start, end, statedStart, statedEnd }) {
  const marks = [];
  if (fact.status === "superseded") {
    if (start && fact.stated_from !== fact.valid_from) {
      marks.push([
        statedStart ? "lost" : "lost.leftward",
        statedStart?.early ?? -Infinity,
        start.early,
      ]);
    }
    if (end && fact.stated_to !== fact.valid_to) {
      marks.push([statedEnd ? "lost" : "lost.rightward", end.late, statedEnd?.late ?? Infinity]);
    }
  }
  if (start && end && end.late <= start.early) marks.push(["reversed", end.late, start.early]);
  else if (start && end && start.late < end.early) marks.push(["held", start.late, end.early]);
  else if (start && !end) marks.push(["open.rightward", start.late, Infinity]);
  else if (end && !start) marks.push(["open.leftward", -Infinity, end.early]);
  for (const each of present([start, end])) marks.push(["vague", each.early, each.late]);
  if (point) {
    const middle = (point.early + point.late) / 2;
    marks.push(["vague.around", point.early, point.late], ["point", middle, middle]);
  }
  return marks;
}

/** Round instants between two others, each with its label. */
function timeTicks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const [first, last] = [calendar(low).year, calendar(high).year + 1];
  let ticks;
  if (rough > YEAR / 2) {
    ticks = roundNumbers(low / YEAR + 1970, high / YEAR + 1970, wanted, 1).map((year) => [
      midnight(year),
      String(year),
    ]);
  } else if (rough > DAY_STEPS.at(-1)) {
    const step = [1, 2, 3, 6].find((months) => (months * YEAR) / 12 >= rough);
    ticks = multiples(step, 0, 12 * (last - first)).map((months) => {
      const at = midnight(first, months + 1);
      return [at, `${calendar(at).year}-${calendar(at).month}`];
    });
  } else {
    const step = [...CLOCK_STEPS, ...DAY_STEPS].find((seconds) => seconds >= rough);
    ticks = multiples(step, low, high).map((at) => {
      const { year, month, day, clock } = calendar(at);
      const time = clock.slice(0, step < 60 ? 8 : 5);
      return [at, at % DAY ? time : `${year}-${month}-${day}`];
    });
  }
  const edge = (high - low) / 25; // room for half a label
  return ticks.filter(([at]) => at >= low + edge && at <= high - edge);
}

function timeCaption({ fact, point, start, end, unplaced }) {
  const stated = period(fact.stated_from, fact.stated_to);
  const held = start || end || unplaced.length ? period(fact.valid_from, fact.valid_to) : "";
  return present([
    held || (point ? "" : "no dates"),
    stated && `stated ${stated}`,
    unplaced.length > 0 && `cannot place ${unplaced.join(" or ")}`,
  ]).join(" · ");
}

/** The chart, or null if no fact can be placed. `isDate` tells whose value is a date. */
function timeline(facts, label, isDate) {
  const rows = facts.map((fact) => timesOf(fact, isDate(fact)));
  const bounds = rows.flatMap((row) => row.bounds);
  if (!bounds.length) return null;
  const zoned = bounds.filter((each) => each.offset !== undefined);
  const universal = zoned.length === bounds.length;
  for (const each of universal ? zoned : []) {
    set(each, { early: each.early - each.offset, late: each.late - each.offset });
  }
  const earliest = (some) => Math.min(...some.map((each) => each.early), Number.MAX_VALUE);
  const [first, last] = [earliest(bounds), Math.max(...bounds.map((each) => each.late))];
  const margin = Math.max((last - first) / 8, 1);
  const [low, high] = [first - margin, last + margin];
  const share = (at) => Math.min(Math.max((at - low) / (high - low), 0), 1);
  const ticks = timeTicks(low, high, innerWidth < 700 ? 4 : 7);
  const used = new Set();

  function mark([kinds, from, to]) {
    const kind = kinds.split(".")[0];
    const sharp = kind === "vague" && share(to) - share(from) < 0.008; // too narrow for stripes
    if (!sharp) used.add(kind);
    const element = make(`span.mark.${kinds}${sharp ? ".sharp" : ""}`);
    return set(span(element, share(from), share(to)), { title: sharp ? "" : MARKS[kind] });
  }

  rows.sort((one, other) => earliest(one.bounds) - earliest(other.bounds));
  const lanes = rows.map((row) =>
    make(
      `.lane.${row.fact.status}`,
      make(
        ".name",
        make("", label(row.fact)),
        make("small", make("b", row.fact.status), " ", timeCaption(row)),
      ),
      make(
        ".track",
        ticks.map(([at]) => span(make("span.grid"), share(at))),
        marksOf(row).map(mark),
      ),
    ),
  );
  const axis = ticks.map(([at, text]) => span(make("span.tick", make("span", text)), share(at)));
  const legend = Object.entries(MARKS)
    .filter(([kind]) => used.has(kind))
    .map(([kind, text]) =>
      make("span", make("span.swatch", make(`span.mark.rightward.${kind}`)), text),
    );
  const clock = universal ? "Times are in UTC." : "Each time is on its own clock.";
  return make(
    "figure.timeline",
    lanes,
    make(".lane.axis", make(""), make(".track", axis)),
    make("figcaption", legend, zoned.length > 0 && make("span", clock)),
  );
}
