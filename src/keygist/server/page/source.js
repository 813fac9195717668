// The source text, and the highlights on it.

/** Turns the service's offsets, which count code points, into those of a JavaScript string. */
export function indexer(text) {
  const pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), (m, n) => m.index - n);
  return (offset) => {
    const before = pairs.findIndex((point) => point >= offset);
    return offset + (before < 0 ? pairs.length : before);
  };
}

export class Source {
  #frame;
  #mirror;
  #text = "";
  #marks = [];

  constructor(frame, mirror) {
    this.#frame = frame;
    this.#mirror = mirror;
  }

  /** Cuts the text wherever a range begins or ends. A range is {start, end, taken}. */
  show(text, ranges = []) {
    const index = indexer(text);
    const ends = ranges.flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([0, ...ends])].sort((a, b) => a - b);
    this.#text = text;
    this.#marks = cuts.map((start, n) => {
      const end = cuts[n + 1] ?? Infinity;
      const over = ranges.filter((range) => range.start <= start && end <= range.end);
      const element = document.createElement(over.length ? "mark" : "span");
      element.classList.toggle("taken", over.some((range) => range.taken));
      // A text area shows every kind of line end as one, and this must wrap as it does.
      element.textContent = text.slice(index(start), index(end)).replace(/\r\n?/g, "\n");
      return { start, end, element };
    });
    this.#mirror.replaceChildren(...this.#marks.map((mark) => mark.element));
  }

  /** Lights one range that was shown, or none. Returns its text. */
  light(range) {
    const inside = (mark) => Boolean(range) && range.start <= mark.start && mark.end <= range.end;
    for (const mark of this.#marks) mark.element.classList.toggle("lit", inside(mark));
    const lit = this.#marks.filter(inside);
    if (!lit.length) return "";
    const frame = this.#frame.getBoundingClientRect();
    const { top } = lit[0].element.getBoundingClientRect();
    const { bottom } = lit.at(-1).element.getBoundingClientRect();
    if (top < frame.top || bottom > frame.bottom) {
      this.#frame.scrollTop += top - frame.top - Math.max(8, (frame.height - bottom + top) / 2);
    }
    const index = indexer(this.#text);
    return this.#text.slice(index(range.start), index(range.end));
  }
}
