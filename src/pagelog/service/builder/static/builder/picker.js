// Find the node that a click, a drag or a key picks in the copy of the page.

/** @typedef {{node: number, text: string, extend: boolean, again: boolean}} Pick */
/** @typedef {import("./page_copy.js").PageCopy} PageCopy */

const STEPS = /** @type {Record<string, number>} */ ({ ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 });

/** @param {PageCopy} copy @param {import("./highlights.js").Highlighter} highlighter @param {(pick: Pick) => void} onPick */
export function listenForPicks(copy, highlighter, onPick) {
  const { document: page, numbers } = copy;
  let cursor = 0;

  /** @param {Node | null} node */
  function hover(node) {
    const number = node && numbers.get(isText(node) ? (node.parentNode ?? node) : node);
    highlighter.paint("(hover)", number ? { layer: "hover", colour: 0, nodes: [number], ranges: [] } : null);
  }

  /** @param {Node} node @param {string} text @param {MouseEvent | KeyboardEvent} event */
  function pick(node, text, event) {
    cursor = numbers.get(node) ?? 0;
    if (cursor) onPick({ node: cursor, text, extend: event.shiftKey, again: event.detail > 1 });
  }

  for (const type of ["click", "auxclick", "dragstart", "drop", "beforeinput"]) {
    page.addEventListener(type, (event) => event.preventDefault(), true);
  }
  page.addEventListener("mousedown", (event) => {
    const isControl = /** @type {Element} */ (event.target).closest("select, input, textarea");
    if (event.shiftKey || isControl) event.preventDefault();
  });
  page.addEventListener("mousemove", (event) => hover(event.buttons ? null : nodeAt(copy, event)));
  page.documentElement.addEventListener("mouseleave", () => hover(null));
  page.addEventListener("mouseup", (event) => {
    const selection = page.getSelection();
    const text = selection?.toString() ?? "";
    const node = text.trim() ? selection?.getRangeAt(0).commonAncestorContainer : nodeAt(copy, event);
    if (event.button || !node || node === page.documentElement || node === page.body) return;
    pick(node, text, event);
    selection?.removeAllRanges();
  });
  page.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && cursor) pick(copy.nodes[cursor], "", event);
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    cursor = nextLeaf(copy, cursor, STEPS[event.key]);
    const node = copy.nodes[cursor];
    hover(node);
    (isText(node) ? node.parentElement : cursor ? /** @type {Element} */ (node) : null)?.scrollIntoView({ block: "nearest" });
  });
}

/** The text or image under the pointer, even below a transparent cover. @param {PageCopy} copy @param {MouseEvent} event */
function nodeAt(copy, { clientX: x, clientY: y, target }) {
  for (const element of copy.document.elementsFromPoint(x, y)) {
    if (element.localName === "img") return element;
    for (const child of element.childNodes) {
      if (boxesOf(copy, child).some((box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom)) return child;
    }
  }
  return /** @type {Node} */ (target);
}

/** @param {PageCopy} copy @param {number} from @param {number} step */
function nextLeaf(copy, from, step) {
  for (let number = from + step; number > 0 && number < copy.nodes.length; number += step) {
    const node = copy.nodes[number];
    const isImage = node?.nodeName === "IMG" && /** @type {Element} */ (node).checkVisibility();
    if (isImage || (node && boxesOf(copy, node).length)) return number;
  }
  return from;
}

/** The rectangles of a text node. @param {PageCopy} copy @param {Node} node */
function boxesOf(copy, node) {
  if (!isText(node) || !node.data.trim()) return [];
  const range = copy.document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** The frame has its own DOM classes, so instanceof does not work. @param {Node} node @returns {node is Text} */
function isText(node) {
  return node.nodeType === Node.TEXT_NODE;
}
