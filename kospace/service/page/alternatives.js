// "Other spacings": the most probable spacings of a short text, requested when the list is opened.

import { sendRequest } from "./api.js";
import { createElement, getElement } from "./dom.js";
import { sendWithModel } from "./models.js";
import { runWithErrorDisplay } from "./status.js";

const MAX_TEXT_LENGTH = 200; // the spacings of a longer text look alike

export class Alternatives {
  #section = getElement("alternatives-section");
  #onSelect;
  #text = "";
  #requestCount = 0;

  /** `onSelect` receives the chosen spacing. */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.#section.addEventListener("toggle", () => this.setText(this.#text));
  }

  setText(text) {
    this.#text = text;
    this.#requestCount++;
    this.#section.hidden = !text.trim() || text.length > MAX_TEXT_LENGTH;
    getElement("alternatives").replaceChildren();
    if (this.#section.open && !this.#section.hidden) runWithErrorDisplay(() => this.#loadButtons());
  }

  async #loadButtons() {
    const [text, requestCount] = [this.#text, this.#requestCount];
    const { alternatives } = await sendWithModel((model) =>
      sendRequest("POST", "suggest", { text, model, fix: true }),
    );
    if (requestCount !== this.#requestCount) return;
    for (const alternative of alternatives) {
      const button = createElement("button", "alternative", alternative.text);
      button.addEventListener("click", () => this.#onSelect(alternative.text));
      getElement("alternatives").append(button);
    }
  }
}
