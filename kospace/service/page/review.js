// Review mode: the text with its findings, the panel for the selected gap, and the toolbar.

import { getElement, setDisabled, setText } from "./dom.js";
import { Findings } from "./findings.js";
import { Gaps } from "./gaps.js";
import { getMessages } from "./messages.js";
import { addClickHandler, setStatus } from "./status.js";
import { TextView } from "./text_view.js";

const MIN_CERTAIN_CONFIDENCE = 0.85;
const SCROLL_MARGIN_PX = 32;

export class Review {
  #decisions;
  #findings;
  #hasResult = false;
  #element = getElement("reviewed");
  #view = new TextView(this.#element, (offset) => this.#describeGap(offset));
  #selectedOffset = null;
  #lastOffset = 0; // where Previous and Next start, also after the selection is cleared

  constructor(decisions) {
    this.#decisions = decisions;
    this.clear();
    const clickHandlers = {
      previous: () => this.#selectFinding(-1),
      next: () => this.#selectFinding(1),
      "previous-gap": () => this.#selectAdjacentGap(-1),
      "next-gap": () => this.#selectAdjacentGap(1),
      accept: () => this.#decideFinding(true),
      skip: () => this.#decideFinding(false),
      toggle: () => this.#toggleGap(),
      "accept-all": () => this.#acceptAll(),
      "close-panel": () => this.clearSelection(),
    };
    for (const [id, handler] of Object.entries(clickHandlers)) addClickHandler(id, handler);
    this.#element.addEventListener("click", (event) => this.#handleClick(event));
    this.#element.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    getElement("dock").addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.clearSelection();
    });
  }

  get pendingCount() {
    return this.#findings.pendingOffsets.length;
  }

  /** `findings` is the field of that name in the response of /v1/check for the Gaps `input`. */
  setFindings(input, findings) {
    if (input.text !== this.#findings?.input.text) this.#selectedOffset = null;
    this.#findings = new Findings(input, findings, this.#decisions);
    this.#hasResult = Boolean(input.text.trim());
    this.#view.setText(input);
    this.renderControls();
  }

  clear() {
    this.setFindings(new Gaps(""), []);
  }

  /** Decides every finding, and every other gap that differs, as in `spacedText`. */
  applySpacing(spacedText) {
    const [findings, spacing] = [this.#findings, new Gaps(spacedText)];
    if (spacing.spacelessText !== findings.input.spacelessText) return;
    const changes = new Map();
    for (let offset = 1; offset < spacing.length; offset++) {
      const hasSpace = spacing.spaces.has(offset);
      if (findings.get(offset) || hasSpace !== findings.hasSpace(offset))
        changes.set(offset, hasSpace);
    }
    this.#applyChanges(changes);
  }

  /** Selects the next pending finding, if there is one. */
  selectPendingFinding() {
    const offsets = this.#findings.pendingOffsets;
    if (offsets.length)
      this.#selectGap(offsets.find((other) => other >= this.#lastOffset) ?? offsets[0]);
  }

  clearSelection() {
    this.#selectGap(null);
  }

  /** Scrolls the selected gap into the part of the screen that the dock does not cover. */
  scrollToSelection() {
    const mark = this.#element.querySelector(".selected").getBoundingClientRect();
    const dock = getElement("dock").getBoundingClientRect();
    const visibleHeight = dock.left < mark.right ? dock.top : innerHeight; // unless it is a sidebar
    if (mark.top < SCROLL_MARGIN_PX || mark.bottom > visibleHeight - SCROLL_MARGIN_PX) {
      scrollBy(0, mark.top - visibleHeight / 2);
    }
  }

  renderControls() {
    const messages = getMessages();
    const [findingCount, { pendingCount }] = [this.#findings.offsets.length, this];
    const summary = this.#hasResult ? messages.formatSummary(findingCount, pendingCount) : "";
    setText("summary", summary);
    for (const id of ["previous", "next"]) setDisabled(id, !findingCount);
    setDisabled("accept-all", !pendingCount);
    getElement("consent").hidden = !this.#hasResult || pendingCount > 0;
    this.#element.tabIndex = this.#hasResult ? 0 : -1;
    this.#renderPanel();
  }

  #renderPanel() {
    const [offset, findings, messages] = [this.#selectedOffset, this.#findings, getMessages()];
    const [panel, focusedElement] = [getElement("panel"), document.activeElement];
    const finding = findings.get(offset);
    panel.hidden = offset === null;
    getElement("accept").hidden = getElement("skip").hidden = !finding;
    getElement("toggle").hidden = Boolean(finding);
    if (panel.contains(focusedElement) && focusedElement.closest("[hidden]")) {
      this.#element.focus({ preventScroll: true });
    }
    if (offset === null) return setText("gap-announcement", "");

    const hasSpace = finding ? findings.input.spaces.has(offset) : findings.hasSpace(offset);
    const words = findings.getAdjacentWords(offset);
    const [before, after] = [hasSpace, !hasSpace].map((isSpaced) =>
      words.join(isSpaced ? " " : ""),
    );
    const state = findings.getState(offset);
    const title = finding ? this.#formatFindingTitle(offset) : messages.gapTitle;
    const reason =
      finding?.message ?? (state === "edited" ? messages.editedGap : messages.plainGap);
    setText("panel-title", title);
    setText("before", before);
    setText("after", after);
    setText("reason", reason);
    setText("toggle", hasSpace ? messages.removeSpace : messages.addSpace);
    getElement("accept").setAttribute("aria-pressed", state === "accepted");
    getElement("skip").setAttribute("aria-pressed", state === "skipped");
    // A screen reader pronounces `before` and `after` alike, so the change is put in words.
    const change = messages.formatChange(...words, !hasSpace);
    setText("gap-announcement", `${title}. ${change} ${reason} ${messages.states[state] ?? ""}`);
  }

  #formatFindingTitle(offset) {
    const [{ offsets }, messages] = [this.#findings, getMessages()];
    const { rule, confidence } = this.#findings.get(offset);
    const parts = [
      `${offsets.indexOf(offset) + 1}/${offsets.length}`,
      messages.ruleLabels[rule] ?? rule,
    ];
    if (confidence < MIN_CERTAIN_CONFIDENCE) parts.push(messages.uncertain);
    return parts.join(" · ");
  }

  #describeGap(offset) {
    const { input } = this.#findings;
    const spaces = input.getSpaces(offset, this.#decisions.get(offset));
    const [state, isSelected] = [this.#findings.getState(offset), offset === this.#selectedOffset];
    if (state === "plain" && !isSelected) return { spaces };
    let className = `${state} ${input.spaces.has(offset) ? "removal" : "insertion"}`;
    if (this.#findings.get(offset)?.confidence < MIN_CERTAIN_CONFIDENCE) className += " uncertain";
    return { spaces, className: isSelected ? `${className} selected` : className };
  }

  #selectGap(offset) {
    const changedOffsets = [this.#selectedOffset, offset].filter((other) => other !== null);
    this.#selectedOffset = offset;
    this.#lastOffset = offset ?? this.#lastOffset;
    this.#view.updateGaps(changedOffsets);
    if (offset !== null) setStatus("");
    this.#renderPanel();
    if (offset !== null) this.scrollToSelection();
  }

  // Wraps around at either end of the text.
  #selectFinding(step) {
    const { offsets } = this.#findings;
    if (!offsets.length) return;
    const start = this.#selectedOffset ?? this.#lastOffset - step;
    const next = offsets.find((offset) => offset > start) ?? offsets[0];
    const previous = offsets.findLast((offset) => offset < start) ?? offsets.at(-1);
    this.#selectGap(step > 0 ? next : previous);
  }

  #selectAdjacentGap(step, start = this.#selectedOffset ?? 0) {
    const { input } = this.#findings;
    this.#selectGap(input.findEditable(start, step) ?? this.#selectedOffset);
  }

  #decideFinding(isAccepted) {
    const offset = this.#selectedOffset;
    if (!this.#findings.get(offset)) return;
    this.#applyChanges(new Map([[offset, isAccepted !== this.#findings.input.spaces.has(offset)]]));
    this.selectPendingFinding();
  }

  #toggleGap() {
    const offset = this.#selectedOffset;
    if (offset !== null) this.#applyChanges(new Map([[offset, !this.#findings.hasSpace(offset)]]));
  }

  #acceptAll() {
    const [findings, messages] = [this.#findings, getMessages()];
    const offsets = findings.pendingOffsets;
    this.clearSelection();
    this.#applyChanges(
      new Map(offsets.map((offset) => [offset, !findings.input.spaces.has(offset)])),
    );
    const undo = () => {
      if (findings.input.text !== this.#findings.input.text) return;
      this.#applyChanges(new Map(offsets.map((offset) => [offset, undefined])));
    };
    setStatus(messages.formatAccepted(offsets.length), "success", {
      label: messages.undo,
      handler: undo,
    });
  }

  // `changes` maps offsets to `hasSpace`, or to undefined to withdraw a decision.
  #applyChanges(changes) {
    for (const [offset, hasSpace] of changes) this.#decisions.set(offset, hasSpace);
    this.#view.updateGaps([...changes.keys()]);
    setStatus("");
    this.renderControls();
  }

  #handleClick(event) {
    if (!getSelection().isCollapsed && this.#element.contains(getSelection().anchorNode)) return;
    const [offset, { input }] = [this.#view.findClickedOffset(event), this.#findings];
    if (offset === null) return;
    if (this.#findings.get(offset) || input.isEditable(offset)) return this.#selectGap(offset);
    const isLineStart = offset === 0 || input.spacelessText[offset - 1] === "\n";
    this.#selectAdjacentGap(isLineStart ? 1 : -1, offset);
  }

  #handleKeyDown(event) {
    const handler = {
      ArrowLeft: () => this.#selectAdjacentGap(-1),
      ArrowRight: () => this.#selectAdjacentGap(1),
      ArrowUp: () => this.#selectFinding(-1),
      ArrowDown: () => this.#selectFinding(1),
      Home: () => this.#selectAdjacentGap(1, 0),
      End: () => this.#selectAdjacentGap(-1, this.#findings.input.length),
      Enter: () => this.#decideFinding(true),
      Delete: () => this.#decideFinding(false),
      Backspace: () => this.#decideFinding(false),
      " ": () => this.#toggleGap(),
      Escape: () => this.clearSelection(),
    }[event.key];
    if (!handler || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    handler();
  }
}
