// The feedback entries that this tab has stored on the server: saving and deleting them.

import { areVersionsOfOneText, removeSpaces } from "./alignment.js";
import { DisplayableError, sendRequest } from "./api.js";
import { readStoredValue, writeStoredValue } from "./storage.js";

const STORAGE_KEY = "kospace-feedback";

export class SavedFeedback {
  // Each is {id, text}, oldest first. An entry is listed before its request is sent, so it can
  // be deleted even if the server stored it and the response was lost.
  #entries = readStoredValue("sessionStorage", STORAGE_KEY) ?? [];
  #lastOperation = Promise.resolve();

  /** Whether any entry may be on the server. */
  get hasEntries() {
    return this.#entries.length > 0;
  }

  /** Whether any entry would remain after `deleteLatest`. */
  get hasOtherTexts() {
    return this.#findLatestVersions().length < this.#entries.length;
  }

  /** Resolves once `body` is on disk. It replaces this tab's entry for the same characters. */
  saveEntry(body) {
    return this.#enqueue(async () => {
      const previousEntries = this.#entries;
      const text = removeSpaces(body.text);
      const entry = previousEntries.find((other) => other.text === text) ?? {
        id: createId(),
        text,
      };
      this.#setEntries([...previousEntries.filter((other) => other !== entry), entry]);
      try {
        const { id } = await sendRequest("POST", "feedback", { ...body, id: entry.id });
        if (id !== entry.id) throw new DisplayableError("offline");
      } catch (error) {
        // After any other error, such as a timeout, the entry may have been stored.
        if (error.status < 500 || error.status === 503) this.#setEntries(previousEntries);
        throw error;
      }
    });
  }

  /** Deletes every saved version of the text that was saved last. */
  deleteLatest() {
    const entries = this.#findLatestVersions();
    return this.#enqueue(() => this.#deleteEntries(entries));
  }

  deleteAll() {
    return this.#enqueue(() => this.#deleteEntries(this.#entries));
  }

  #findLatestVersions() {
    const latest = this.#entries.at(-1);
    return this.#entries.filter(
      (entry) => entry === latest || areVersionsOfOneText(entry.text, latest.text),
    );
  }

  // Oldest first, so that a retry after an error selects the same text.
  async #deleteEntries(entries) {
    for (const entry of entries) {
      try {
        await sendRequest("DELETE", `feedback/${entry.id}`);
      } catch (error) {
        if (error.status !== 404) throw error;
      }
      this.#setEntries(this.#entries.filter((other) => other !== entry));
    }
  }

  // Operations run in order, so a deletion cannot overtake the request that stores its entry.
  #enqueue(operation) {
    this.#lastOperation = this.#lastOperation.then(operation, operation);
    return this.#lastOperation;
  }

  #setEntries(entries) {
    this.#entries = entries;
    if (writeStoredValue("sessionStorage", STORAGE_KEY, entries)) return;
    // Long texts can fill the storage. The IDs alone still allow deletion after a reload.
    const entriesWithoutText = entries.map(({ id }) => ({ id, text: "" }));
    writeStoredValue("sessionStorage", STORAGE_KEY, entriesWithoutText);
  }
}

// `crypto.randomUUID` is unavailable over plain HTTP.
function createId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return `f${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
