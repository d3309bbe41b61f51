// Keeps the output of the current mode up to date with the text box and the settings.

import { Alternatives } from "./alternatives.js";
import { DisplayableError, sendRequest } from "./api.js";
import { Decisions } from "./decisions.js";
import { getElement, setText } from "./dom.js";
import { Gaps } from "./gaps.js";
import { getModelNames, loadModels, renderModelHint, sendWithModel } from "./models.js";
import { Review } from "./review.js";
import { settings } from "./settings.js";
import { clearRetryableError, runWithErrorDisplay } from "./status.js";
import { TextView } from "./text_view.js";

const MIN_DEBOUNCE_MS = 120;
const DEBOUNCE_MS_PER_CHARACTER = 0.01; // a longer text costs more to check and to display
const MAX_DEBOUNCE_MS = 700;
const ANNOUNCEMENT_DEBOUNCE_MS = 1200;
const MAX_ANNOUNCEMENT_LENGTH = 500;

const textBox = getElement("text");
const decisions = new Decisions(); // their offsets index the displayed text, not the text box
export const review = new Review(decisions);
const alternatives = new Alternatives((text) => review.applySpacing(text));
const resultView = new TextView(getElement("result"), (offset) => ({
  spaces: undecidedOutput.getSpaces(offset, decisions.get(offset)),
}));

let undecidedOutput = new Gaps(""); // the model's spacing in As I type, and the input in Review
let renderedKey = ""; // identifies the request whose response is displayed
let renderedMode, pendingRefresh, refreshTimer, announcementTimer;

function getRequestKey() {
  const { mode, model, language, fix } = settings;
  const option = mode === "review" ? language : fix;
  return JSON.stringify([mode, model, option, getModelNames(), textBox.value]);
}

/** Refreshes the output after a pause in typing, or at once if `isDebounced` is false. */
export function scheduleRefresh(isDebounced = false) {
  const text = textBox.value;
  if (settings.mode !== renderedMode || !text.trim()) clearOutput();
  setBusy(getRequestKey() !== renderedKey);
  const delay = Math.min(
    MIN_DEBOUNCE_MS + DEBOUNCE_MS_PER_CHARACTER * text.length,
    MAX_DEBOUNCE_MS,
  );
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(
    () => runWithErrorDisplay(refreshOutput, scheduleRefresh),
    isDebounced ? delay : 0,
  );
}

/** Returns the text in the box at the moment of the call, and its output as `corrected`. */
export async function getCurrentOutput() {
  const [text, { mode }] = [textBox.value, settings];
  if (!text.trim()) throw new DisplayableError("emptyInput");
  await refreshOutput();
  if (text !== textBox.value || mode !== settings.mode) throw new DisplayableError("inputChanged");
  return { text, corrected: undecidedOutput.renderText(decisions) };
}

/** Whether a result of `getCurrentOutput` still matches the text box and the decisions. */
export function isCurrentOutput({ text, corrected }) {
  return text === textBox.value && corrected === undecidedOutput.renderText(decisions);
}

/** Returns a function that restores the decisions. */
export function clearDecisions() {
  const restoreDecisions = decisions.clear();
  clearOutput();
  return restoreDecisions;
}

// One request is in flight at a time, so typing cannot queue long texts on the server.
function refreshOutput() {
  pendingRefresh ??= requestUntilCurrent().finally(() => {
    pendingRefresh = undefined;
    setBusy(false);
  });
  return pendingRefresh;
}

async function requestUntilCurrent() {
  if (!getModelNames().length) await loadModels();
  while (getRequestKey() !== renderedKey) {
    const [key, text, { mode, language, fix }] = [getRequestKey(), textBox.value, settings];
    const [route, options] = mode === "review" ? ["check", { language }] : ["space", { fix }];
    try {
      const response = text.trim()
        ? await sendWithModel((model) => sendRequest("POST", route, { text, model, ...options }))
        : { text, findings: [] };
      if (key !== getRequestKey()) continue;
      renderResponse(new Gaps(text), response);
      renderedKey = key;
    } catch (error) {
      if (key !== getRequestKey() && error.status !== 401) continue;
      clearOutput(); // it belongs to an earlier text
      throw error;
    }
  }
}

function renderResponse(input, response) {
  clearRetryableError();
  decisions.setInput(input);
  renderModelHint(input.text);
  if (settings.mode === "review") {
    undecidedOutput = input;
    review.setFindings(input, response.findings);
    alternatives.setText(input.text);
    announceOutput(getElement("summary").textContent);
  } else {
    undecidedOutput = new Gaps(response.text);
    resultView.setText(undecidedOutput);
    if (input.length <= MAX_ANNOUNCEMENT_LENGTH)
      announceOutput(undecidedOutput.renderText(decisions));
  }
}

function clearOutput() {
  [renderedKey, renderedMode, undecidedOutput] = ["", settings.mode, new Gaps("")];
  resultView.setText(undecidedOutput);
  review.clear();
  alternatives.setText("");
  renderModelHint("");
}

function setBusy(isBusy) {
  getElement("workspace").setAttribute("aria-busy", isBusy);
}

// Debounced, so that a screen reader does not announce the output after every keystroke.
function announceOutput(text) {
  clearTimeout(announcementTimer);
  announcementTimer = setTimeout(() => setText("announcement", text), ANNOUNCEMENT_DEBOUNCE_MS);
}
