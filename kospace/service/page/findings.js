// The findings of one text, and the state that the user's decisions give each gap.

const MAX_WORD_LENGTH = 10; // in UTF-16 code units, on each side of a gap

export class Findings {
  #decisions;
  #byOffset = new Map();

  /** `findings` is the field of that name in the response of /v1/check for the Gaps `input`. */
  constructor(input, findings, decisions) {
    this.input = input;
    this.#decisions = decisions;
    this.offsets = input.convertIndices(findings.map(({ start }) => start));
    this.offsets.forEach((offset, index) => this.#byOffset.set(offset, findings[index]));
  }

  get(offset) {
    return this.#byOffset.get(offset);
  }

  get pendingOffsets() {
    return this.offsets.filter((offset) => this.#decisions.get(offset) === undefined);
  }

  /** Whether the gap has a space in the output. A pending finding is not applied. */
  hasSpace(offset) {
    return this.#decisions.get(offset) ?? this.input.spaces.has(offset);
  }

  /** Returns "pending", "accepted" or "skipped" for a finding, and otherwise "edited" or "plain". */
  getState(offset) {
    const isChanged = this.hasSpace(offset) !== this.input.spaces.has(offset);
    if (!this.#byOffset.has(offset)) return isChanged ? "edited" : "plain";
    if (this.#decisions.get(offset) === undefined) return "pending";
    return isChanged ? "accepted" : "skipped";
  }

  /** Returns the words before and after the gap, as they are if the pending findings are accepted. */
  getAdjacentWords(offset) {
    const { input } = this;
    const isWordBoundary = (other) =>
      this.hasSpace(other) !== (this.getState(other) === "pending") ||
      !/^\S\S$/.test(input.spacelessText.slice(other - 1, other + 1));
    const [start, end] = [-1, 1].map((step) => {
      let other = offset + step;
      while (Math.abs(other - offset) < MAX_WORD_LENGTH && !isWordBoundary(other)) other += step;
      return input.findGraphemeStart(other);
    });
    return [input.spacelessText.slice(start, offset), input.spacelessText.slice(offset, end)];
  }
}
