// The copy of a page in the frame. It is built node by node, so each node has the engine's number for it.

const LOADS_AT_ONCE = 3; // a browser has six connections to the server, and a click must find one free
const NAMESPACES = { html: "http://www.w3.org/1999/xhtml", svg: "http://www.w3.org/2000/svg", mathml: "http://www.w3.org/1998/Math/MathML" };
const OWN_STYLES = `
  html, body { overflow: visible !important; opacity: 1 !important; visibility: visible !important }
  body { display: block !important }
  * { cursor: pointer !important; user-select: text !important; animation: none !important; transition: none !important }
  ::before, ::after { pointer-events: none !important }
  img { -webkit-user-drag: none }
  @layer pagelog { [data-pagelog-link] { color: LinkText; text-decoration: underline } }
  @layer pagelog { [data-pagelog-bare] svg { max-width: 4em; max-height: 4em } }`;

/** @typedef {[number, string] | [number, string, Record<string, string>, keyof NAMESPACES] | null} Entry */
/** @typedef {Window & typeof globalThis} View */

export class PageCopy {
  /** @param {HTMLIFrameElement} frame @param {{doctype: string, nodes: Entry[]}} tree */
  static async of(frame, { doctype, nodes }) {
    const isQuirky = new DOMParser().parseFromString(doctype, "text/html").compatMode === "BackCompat";
    await new Promise((resolve) => {
      frame.addEventListener("load", resolve, { once: true });
      frame.contentWindow?.location.replace(new URL(isQuirky ? "frame?quirks" : "frame", location.href));
    });
    return new PageCopy(/** @type {View} */ (frame.contentWindow), nodes);
  }

  /** @param {View} view @param {Entry[]} entries */
  constructor(view, entries) {
    this.view = view;
    this.document = view.document;
    /** @type {Node[]} */
    this.nodes = [this.document.createDocumentFragment()];
    /** @type {WeakMap<Node, number>} */
    this.numbers = new WeakMap();
    /** @type {[Element, string, string][]} */
    this.loads = [];
    entries.forEach((entry, number) => entry && this.#add(entry, number));
    this.document.documentElement.replaceWith(this.nodes[0]);
    /** @type {Map<Element, string>} */
    this.inlineStyles = new Map([...this.document.querySelectorAll("[style]")].map((one) => [one, one.getAttribute("style") ?? ""]));
    this.addStyles(OWN_STYLES);
    for (let loader = 0; loader < LOADS_AT_ONCE; loader += 1) this.#loadNext();
  }

  /** @param {string} rules */
  addStyles(rules) {
    const sheet = new this.view.CSSStyleSheet();
    sheet.replaceSync(rules);
    this.document.adoptedStyleSheets.push(sheet);
  }

  /** @param {boolean} isOn */
  setStyled(isOn) {
    this.document.body?.toggleAttribute("data-pagelog-bare", !isOn);
    for (const sheet of this.document.styleSheets) sheet.disabled = !isOn;
    for (const [element, style] of this.inlineStyles) element.setAttribute("style", isOn ? style : "");
  }

  /** @param {NonNullable<Entry>} entry @param {number} number */
  #add(entry, number) {
    const node = entry.length === 2 ? this.document.createTextNode(entry[1]) : this.#element(entry[1], entry[2], entry[3]);
    this.nodes[number] = this.nodes[entry[0]].appendChild(node);
    this.numbers.set(node, number);
  }

  /** @param {string} tag @param {Record<string, string>} attributes @param {keyof NAMESPACES} space */
  #element(tag, attributes, space) {
    const element = this.document.createElementNS(NAMESPACES[space], tag);
    for (const [name, value] of Object.entries(attributes)) {
      const isLoad = name === { img: "src", link: "href" }[tag] && space === "html" && value.startsWith("/");
      if (isLoad) this.loads.push([element, name, value]);
      else element.setAttribute(name, value);
    }
    return element;
  }

  #loadNext() {
    const load = this.loads.shift();
    if (!load) return;
    const [element, name, address] = load;
    const ended = new AbortController();
    /** @param {Event} event */
    const next = ({ type }) => {
      // Without its style sheet an SVG icon would fill the screen, so its size is limited.
      if (type === "error" && name === "href") this.document.documentElement.toggleAttribute("data-pagelog-bare", true);
      ended.abort();
      this.#loadNext();
    };
    for (const type of ["load", "error"]) element.addEventListener(type, next, { signal: ended.signal });
    element.setAttribute(name, address);
  }
}
