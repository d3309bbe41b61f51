// Displays a long text with marks in its gaps. The text is split into blocks: the browser lays out
// only the visible ones (`content-visibility`), and a change rebuilds only its own.

import { removeSpaces } from "./alignment.js";
import { createElement } from "./dom.js";

const MIN_BLOCK_LENGTH = 600;
const MAX_BLOCK_LENGTH = 2000; // a longer paragraph is displayed with a line break in it
const ESTIMATED_LINE_LENGTH = 20;
const TOUCH_RADIUS_PX = 12;

export class TextView {
  #container;
  #describeGap;
  #spacelessText = "";
  #blocks = []; // each is {element, start, end, signature}, and has the gaps from start to end - 1

  /** `describeGap(offset)` returns `{spaces, className}`. A `className` makes the gap a mark. */
  constructor(container, describeGap) {
    this.#container = container;
    this.#describeGap = describeGap;
    // The default would insert a line break between two blocks.
    container.addEventListener("copy", (event) => {
      const range = getSelection().getRangeAt(0);
      if (!container.contains(range.commonAncestorContainer)) return;
      event.clipboardData.setData("text/plain", range.toString());
      event.preventDefault();
    });
  }

  setText(gaps) {
    this.#spacelessText = gaps.spacelessText;
    let blockCount = 0;
    for (let start = 0; start < gaps.length; blockCount++) {
      // Reusing the elements preserves their heights, and so the scroll position.
      this.#blocks[blockCount] ??= {
        element: this.#container.appendChild(createElement("div", "block")),
      };
      const end = this.#findBlockEnd(gaps, start);
      this.#renderBlock(Object.assign(this.#blocks[blockCount], { start, end }));
      start = end;
    }
    for (const { element } of this.#blocks.splice(blockCount)) element.remove();
  }

  /** Displays the current state of the gaps at `offsets`. */
  updateGaps(offsets) {
    for (const block of this.#blocks) {
      if (offsets.some((offset) => block.start <= offset && offset < block.end))
        this.#renderBlock(block);
    }
  }

  /** Returns the offset of the gap nearest to a click, or null. A touch prefers a mark nearby. */
  findClickedOffset({ target, clientX, clientY, pointerType }) {
    const block = this.#blocks.find(({ element }) => element.contains(target));
    if (!block) return null;
    const mark =
      target.closest(".mark") ??
      (pointerType === "mouse" ? null : findNearestMark(block.element, clientX, clientY));
    const [node, nodeOffset] = mark ? [mark, 0] : findCaretPosition(clientX, clientY);
    if (!block.element.contains(node)) return null;
    const range = new Range();
    range.setStart(block.element, 0);
    range.setEnd(node, nodeOffset);
    return block.start + removeSpaces(range.toString()).length;
  }

  // Prefers a line end, then a sentence end, and then a space.
  #findBlockEnd(gaps, start) {
    const [minEnd, maxEnd] = [start + MIN_BLOCK_LENGTH, start + MAX_BLOCK_LENGTH];
    const text = gaps.spacelessText.slice(0, maxEnd);
    const lineEnd = text.indexOf("\n", minEnd) + 1;
    if (lineEnd) return lineEnd;
    if (gaps.length <= maxEnd) return gaps.length;
    if (text.lastIndexOf("\n") >= start) return text.lastIndexOf("\n") + 1;
    let wordEnd;
    for (let offset = maxEnd; offset > minEnd; offset--) {
      const { spaces, className } = this.#describeGap(offset);
      if (!spaces && !className) continue;
      if (".!?。".includes(text[offset - 1])) return offset;
      wordEnd ??= offset;
    }
    return wordEnd ?? Math.max(gaps.findGraphemeStart(maxEnd), minEnd);
  }

  #renderBlock(block) {
    const { element, start, end } = block;
    const parts = []; // strings, and the descriptions of marks
    const lastOffset = end === this.#spacelessText.length ? end : end - 1;
    let text = "";
    for (let offset = start; offset <= lastOffset; offset++) {
      const gap = this.#describeGap(offset);
      if (gap.className) parts.push(text, gap);
      text = (gap.className ? "" : text + gap.spaces) + this.#spacelessText.charAt(offset);
    }
    parts.push(text);
    const signature = JSON.stringify(parts);
    if (signature === block.signature) return;
    block.signature = signature;
    element.replaceChildren(...parts.map(createPartNode));
    const lineCount = (end - start) / ESTIMATED_LINE_LENGTH;
    element.style.containIntrinsicBlockSize = `auto ${lineCount}lh`;
  }
}

function createPartNode(part) {
  return typeof part === "string"
    ? part
    : createElement("span", `mark ${part.className}`, part.spaces);
}

function findNearestMark(blockElement, x, y) {
  let [nearestMark, minDistance] = [null, TOUCH_RADIUS_PX];
  for (const mark of blockElement.querySelectorAll(".mark:not(.plain)")) {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const distance = Math.max(left - x, x - right, top - y, y - bottom);
    if (distance < minDistance) [nearestMark, minDistance] = [mark, distance];
  }
  return nearestMark;
}

function findCaretPosition(x, y) {
  if (document.caretPositionFromPoint) {
    const position = document.caretPositionFromPoint(x, y);
    return [position?.offsetNode ?? null, position?.offset];
  }
  const range = document.caretRangeFromPoint(x, y); // Safari
  return [range?.startContainer ?? null, range?.startOffset];
}
