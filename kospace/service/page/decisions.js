// The user's decisions on whether gaps have a space, tracked across edits of the input text.

import { findCommonBlocks, isDistinctive } from "./alignment.js";
import { Gaps } from "./gaps.js";

const MAX_DETACHED_VERSIONS = 16; // each costs one alignment per edit

export class Decisions {
  // A version is {input, values}: the Gaps of a text, and a Map from its offsets to `hasSpace`.
  #current = { input: new Gaps(""), values: new Map() };
  // Decisions whose gap was edited away, newest first. They return with their context, as in an undo.
  #detached = [];

  get(offset) {
    return this.#current.values.get(offset);
  }

  /** An undefined `hasSpace` withdraws the decision. */
  set(offset, hasSpace) {
    if (hasSpace === undefined) this.#current.values.delete(offset);
    else this.#current.values.set(offset, hasSpace);
  }

  /** Withdraws every decision, and returns a function that restores them. */
  clear() {
    const previousState = [this.#current, this.#detached];
    this.#current = { input: this.#current.input, values: new Map() };
    this.#detached = [];
    return () => {
      [this.#current, this.#detached] = previousState;
    };
  }

  /** Moves every decision to its gap in `input`, the Gaps of the edited text. */
  setInput(input) {
    if (input.text === this.#current.input.text) return;
    const versions = [this.#current, ...this.#detached];
    this.#current = { input, values: new Map() };
    versions.forEach((version, index) => this.#moveDecisions(version, index > 0));
    this.#detached = versions.filter(({ values }) => values.size).slice(0, MAX_DETACHED_VERSIONS);
  }

  // Leaves in `values` the decisions that have no gap in the current text.
  #moveDecisions({ input, values }, isDetached) {
    if (!values.size) return;
    const target = this.#current;
    const shifts = new Array(input.length);
    // Shortest first, so that the longest block around a gap sets its shift.
    for (const block of findCommonBlocks(
      input.spacelessText,
      target.input.spacelessText,
    ).reverse()) {
      if (isDetached && !isDistinctive(input.spacelessText, block)) continue;
      shifts.fill(block.shift, block.start + 1, block.end);
    }
    for (const [offset, hasSpace] of values) {
      if (shifts[offset] === undefined) continue;
      const targetOffset = offset + shifts[offset];
      const hasInputSpace = target.input.spaces.has(targetOffset);
      // Typing or deleting a space in the gap itself overrides the decision.
      if (hasInputSpace !== input.spaces.has(offset) && hasInputSpace !== hasSpace) continue;
      if (!target.values.has(targetOffset)) target.values.set(targetOffset, hasSpace);
      values.delete(offset);
    }
  }
}
