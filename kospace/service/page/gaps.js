// A text as characters and the gaps between them. A gap is identified by its offset in the text
// without spaces (see alignment.js), so it keeps its offset when spaces are added or removed.

import { removeSpaces } from "./alignment.js";

const WHITESPACE = /[\p{White_Space}\x1c-\x1f]/u; // as Python's `str.isspace`
const graphemeSegmenter = new Intl.Segmenter();

export class Gaps {
  #graphemes;

  constructor(text) {
    this.text = text;
    this.spacelessText = removeSpaces(text);
    this.length = this.spacelessText.length;
    this.spaces = new Map(); // by offset, for the gaps that contain any
    let spaceCount = 0;
    for (const { 0: spaces, index } of text.matchAll(/ +/g)) {
      this.spaces.set(index - spaceCount, spaces);
      spaceCount += spaces.length;
    }
  }

  /** Whether the gap is between two grapheme clusters, with no line break or tab in it. */
  isEditable(offset) {
    if (offset <= 0 || offset >= this.length) return false;
    if (WHITESPACE.test(this.spacelessText.slice(offset - 1, offset + 1))) return false;
    return this.findGraphemeStart(offset) === offset;
  }

  /** Returns the start of the grapheme cluster that contains `offset`. */
  findGraphemeStart(offset) {
    this.#graphemes ??= graphemeSegmenter.segment(this.spacelessText);
    return this.#graphemes.containing(offset)?.index ?? offset;
  }

  /** Returns the first editable gap beyond `offset` in the direction `step` (1 or -1), or null. */
  findEditable(offset, step) {
    for (offset += step; offset > 0 && offset < this.length; offset += step) {
      if (this.isEditable(offset)) return offset;
    }
    return null;
  }

  /** Returns the gap at each of the ascending `indices`, which count the code points of `text`. */
  convertIndices(indices) {
    const codePoints = this.text[Symbol.iterator]();
    let [index, offset] = [0, 0];
    return indices.map((targetIndex) => {
      for (; index < targetIndex; index++) {
        const { value } = codePoints.next();
        if (value !== " ") offset += value.length;
      }
      return offset;
    });
  }

  /** Returns the gap's spaces under `hasSpace`. If that is undefined, they are the text's own. */
  getSpaces(offset, hasSpace) {
    return hasSpace === false ? "" : (this.spaces.get(offset) ?? (hasSpace ? " " : ""));
  }

  /** Returns the text with `decisions` applied: `decisions.get(offset)` is a gap's `hasSpace`. */
  renderText(decisions) {
    const parts = [];
    for (let offset = 0; offset <= this.length; offset++) {
      parts.push(this.getSpaces(offset, decisions.get(offset)), this.spacelessText.charAt(offset));
    }
    return parts.join("");
  }
}
