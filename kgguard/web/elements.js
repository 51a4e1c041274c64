// Small parts of the page. Text goes in as text nodes, and is never parsed.

const LONGEST_NAME = 200; // characters; a value may have 64 KiB
const NAMESPACE = /^(?:[a-z][a-z0-9+.-]*:\/\/[^#]*[/#]|urn:.*[:/#])/; // as in names.py

const byId = (id) => document.getElementById(id);
const present = (parts) => parts.flat(Infinity).filter((part) => part || part === 0);

/** `make("p.quiet", "text")`. Children may be nested lists; empty ones are skipped. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

function set(element, properties) {
  return Object.assign(element, properties);
}

/** Stretch an element between two shares of its parent's width. */
function span(element, from, to = from) {
  element.style.left = `${100 * Math.min(from, to)}%`;
  element.style.width = `${100 * Math.abs(to - from)}%`;
  return element;
}

function meter(share) {
  return make("span.meter", span(make("span"), 0, share));
}

const digits = (number) => number.toLocaleString("en");
const count = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A probability, never rounded to a certainty that it lacks. */
function percent(share) {
  if (share > 0.999 && share < 1) return ">99.9%";
  if (share < 0.001 && share > 0) return "<0.1%";
  return `${(100 * share).toFixed(1)}%`;
}

function localName(name) {
  const local = name.trim().replace(NAMESPACE, "") || name;
  return local.length > LONGEST_NAME ? `${local.slice(0, LONGEST_NAME)}…` : local;
}

/** A name by its last part, with the whole on hover. */
function named(name) {
  return set(make("bdi", localName(name)), { title: name });
}

function sourceName(name) {
  if (!name) return make("i", "no source");
  // The host is what tells one web source from another.
  const host = /^https?:\/\/([^/]+)\/./.exec(name)?.[1];
  const local = named(name);
  return host && localName(name) !== name ? [local, make("span.quiet", ` ${host}`)] : local;
}

function period(start, end) {
  if (start && end) return start === end ? start : `${start} to ${end}`;
  return start ? `from ${start}` : end ? `until ${end}` : "";
}

function badge(status) {
  return make(`span.badge.${status}`, status);
}

/** About `wanted` round numbers that lie between two others, no closer than `least`. */
function roundNumbers(low, high, wanted, least = 0) {
  const rough = Math.max((high - low) / wanted, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  return multiples([1, 2, 5, 10].find((factor) => factor * power >= rough) * power, low, high);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** A list of which only one page is in the document. `draw` makes a page from its items. */
class Pages {
  constructor(noun, size, draw) {
    Object.assign(this, { size, draw, body: make(".page"), total: make("span") });
    const button = (text, label, step) =>
      set(make("button", text), {
        ariaLabel: `${label} ${noun}`,
        onclick: () => this.turn(this.page + step),
      });
    this.previous = button("‹", "Previous", -1);
    this.next = button("›", "Next", 1);
    this.number = set(make("input"), {
      inputMode: "numeric",
      ariaLabel: `Page of ${noun}`,
      onchange: () => this.turn((parseInt(this.number.value, 10) || 1) - 1),
    });
    this.controls = make(".pager", this.previous, "Page", this.number, this.total, this.next);
    this.element = make("", this.body, this.controls);
  }

  show(items, position = 0) {
    this.items = items;
    this.turn(Math.floor(position / this.size));
    return this.element;
  }

  turn(page) {
    const pages = Math.max(Math.ceil(this.items.length / this.size), 1);
    this.page = Math.min(Math.max(page, 0), pages - 1);
    const first = this.page * this.size;
    fill(this.body, this.draw(this.items.slice(first, first + this.size), first));
    this.number.value = this.page + 1;
    this.total.textContent = `of ${digits(pages)}`;
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    this.previous.ariaDisabled = this.page === 0;
    this.next.ariaDisabled = this.page === pages - 1;
    this.controls.hidden = pages === 1;
  }
}

function quoted(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

/** The audit's folder, which is wherever this page now lies. */
function auditFolder() {
  if (location.protocol !== "file:") return "DIR";
  const path = location.pathname.replace(/\/[^/]*$/, "").replace(/^\/(?=[A-Z]:)/i, "");
  try {
    return decodeURIComponent(path) || "/";
  } catch {
    return "DIR"; // its name is not UTF-8
  }
}

function command(...words) {
  const code = make("code", ["kgguard", ...present(words)].map(quoted).join(" "));
  const copy = make("button.link", "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected";
    }
  };
  return make(".command", code, copy);
}
