// Highlights in the copy of the page. They move nothing, since they are outlines and tints.

/** @typedef {{layer: string, colour: number, nodes: number[], pieces: [number, number, number, number][]}} Marks */

const COLOURS = 8;

/** The rules of later layers win. */
function markStyles() {
  const tokens = getComputedStyle(document.documentElement);
  const colours = Array.from({ length: COLOURS }, (_, number) => tokens.getPropertyValue(`--mark-${number}`));
  /** @param {string} layer @param {(colour: string) => string} look */
  const rules = (layer, look) => colours.map((colour, number) => `[data-pagelog-${layer}="${number}"] { ${look(colour)} }`);
  /** @param {string} line */
  const outline = (line) => `outline: ${line} !important; outline-offset: -1px !important;`;
  return [
    ...rules("offer", (colour) => outline(`2px dashed ${colour}`)),
    ...rules("record", (colour) => outline(`1px dashed ${colour}`)),
    ...rules("attribute", (colour) => outline(`2px dotted ${colour}`)),
    ...rules("value", (colour) => `${outline(`1px solid ${colour}`)} box-shadow: inset 0 0 0 100vmax ${colour}30 !important`),
    ...colours.map((colour, number) => `::highlight(value-${number}), ::highlight(record-${number}) { background-color: ${colour}48 }`),
    `[data-pagelog-hover] { ${outline("2px solid #5b6b8c")} }`,
    `[data-pagelog-selected] { ${outline("3px solid #0b8f86")} }`,
    "::highlight(selected-0), ::highlight(hover-0) { text-decoration: underline 3px #0b8f86 }",
  ].join("\n");
}

export class Painter {
  /** @param {import("./copy.js").Copy} copy */
  constructor(copy) {
    this.copy = copy;
    /** @type {Map<string, {marks: Marks, form: string}>} */
    this.shown = new Map();
    copy.addStyles(markStyles());
  }

  /** Only what differs is painted, so a click costs one pattern's matches. @param {Record<string, Marks>} all */
  paintAll(all) {
    const forms = new Map(Object.entries(all).map(([name, marks]) => [name, JSON.stringify(marks)]));
    const stale = [...this.shown].filter(([name, { form }]) => forms.get(name) !== form);
    for (const [name] of stale) this.paint(name, null);
    const wiped = new Set(stale.map(([, { marks }]) => marks.layer));
    for (const [name, marks] of Object.entries(all)) {
      if (!this.shown.has(name) || wiped.has(marks.layer)) this.#add(name, marks);
    }
  }

  /** @param {string} name @param {Marks | null} marks */
  paint(name, marks) {
    const old = this.shown.get(name)?.marks;
    if (old) {
      for (const element of this.#elements(old)) element.removeAttribute(`data-pagelog-${old.layer}`);
      this.copy.view.CSS.highlights.delete(`${old.layer}-${old.colour}`);
      this.shown.delete(name);
    }
    if (marks) this.#add(name, marks);
  }

  /** Scroll to a pattern's first match, unless one is in sight. @param {string} name */
  reveal(name) {
    const { nodes = [], pieces = [] } = this.shown.get(name)?.marks ?? {};
    const elements = [...nodes.map((number) => this.copy.nodes[number]), ...pieces.map(([first]) => this.copy.nodes[first]?.parentNode)];
    const boxes = /** @type {Element[]} */ (elements.filter(Boolean)).map((one) => /** @type {const} */ ([one, one.getBoundingClientRect()]));
    if (boxes.some(([, box]) => box.height && box.bottom > 0 && box.top < this.copy.view.innerHeight - 40)) return;
    boxes.find(([, box]) => box.height)?.[0].scrollIntoView({ block: "center" });
  }

  /** @param {string} name @param {Marks} marks */
  #add(name, marks) {
    const { view, nodes } = this.copy;
    const [attribute, colour] = [`data-pagelog-${marks.layer}`, String(marks.colour)];
    for (const element of this.#elements(marks)) {
      if (element.getAttribute(attribute) !== colour) element.setAttribute(attribute, colour);
    }
    const highlight = view.CSS.highlights.get(`${marks.layer}-${colour}`) ?? new view.Highlight();
    for (const [first, startOffset, last, endOffset] of this.shown.has(name) && highlight.size ? [] : marks.pieces) {
      const [startContainer, endContainer] = [nodes[first], nodes[last]];
      if (startContainer && endContainer) highlight.add(new view.StaticRange({ startContainer, startOffset, endContainer, endOffset }));
    }
    if (highlight.size) view.CSS.highlights.set(`${marks.layer}-${colour}`, highlight);
    this.shown.set(name, { marks, form: JSON.stringify(marks) });
  }

  /** @param {Marks} marks */
  #elements(marks) {
    return /** @type {Element[]} */ (marks.nodes.map((number) => this.copy.nodes[number]).filter(Boolean));
  }
}
