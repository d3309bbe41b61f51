// The user's settings, which survive a reload. They contain no text.

import { readStoredValue, writeStoredValue } from "./storage.js";

const STORAGE_KEY = "kospace-settings";

const stored = readStoredValue("localStorage", STORAGE_KEY) ?? {};
const browserLanguage = navigator.language.startsWith("ko") ? "ko" : "en";

export const settings = {
  language: ["ko", "en"].includes(stored.language) ? stored.language : browserLanguage,
  mode: stored.mode === "review" ? "review" : "immediate",
  fix: stored.fix === true,
  model: typeof stored.model === "string" ? stored.model : null, // null is the server's default
};

export function updateSettings(changes) {
  writeStoredValue("localStorage", STORAGE_KEY, Object.assign(settings, changes));
}
