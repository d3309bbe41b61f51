// Start-up, the text box and the settings. Nothing writes to the text box during typing, so IME
// composition and the caret position are preserved.

import { initializeActions } from "./actions.js";
import {
  DisplayableError,
  readTokenFromUrl,
  sendRequestOnce,
  setUnauthorizedHandler,
} from "./api.js";
import { getElement } from "./dom.js";
import { getMessages } from "./messages.js";
import { getHintedModel, loadModels, renderModels } from "./models.js";
import { clearDecisions, review, scheduleRefresh } from "./output.js";
import { settings, updateSettings } from "./settings.js";
import { requestToken, verifyToken } from "./sign_in.js";
import { addClickHandler, setStatus } from "./status.js";

const textBox = getElement("text");
let clearedInput = null; // {text, restoreDecisions}, from Clear until the text box has text again

const getOtherLanguage = () => (settings.language === "ko" ? "en" : "ko");

function renderSettings() {
  const messages = getMessages();
  document.documentElement.lang = settings.language;
  document.title = messages.title;
  for (const element of document.querySelectorAll("[data-message]")) {
    element.textContent = messages[element.dataset.message];
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.title = messages[element.dataset.label];
    element.setAttribute("aria-label", element.title);
  }
  getElement("language").lang = getOtherLanguage();
  textBox.placeholder = messages.placeholder;
  document.body.dataset.mode = settings.mode;
  document.querySelector(`[name=mode][value=${settings.mode}]`).checked = true;
  getElement("fix").checked = settings.fix;
  renderModels();
  review.renderControls();
}

function changeSettings(changes) {
  updateSettings(changes);
  renderSettings();
  handleInput(false);
}

function handleInput(isTyping) {
  getElement("example").hidden = Boolean(textBox.value);
  getElement("clear").hidden = !textBox.value;
  if (textBox.value) clearedInput = null;
  getElement("undo-clear").hidden = !clearedInput;
  setStatus("");
  if (isTyping) review.clearSelection();
  scheduleRefresh(isTyping);
}

function replaceInput(text) {
  textBox.value = text;
  textBox.focus();
  handleInput(false);
}

function insertExample() {
  clearDecisions();
  replaceInput(getMessages().exampleTexts[settings.mode]);
}

// Assigning `value` erases the browser's undo history, so the page keeps the text itself.
function clearInput() {
  clearedInput = { text: textBox.value, restoreDecisions: clearDecisions() };
  replaceInput("");
}

function undoClear() {
  clearedInput.restoreDecisions();
  replaceInput(clearedInput.text);
}

// The user did not ask for this request, so it displays no error and no token form.
async function checkForModelChanges() {
  try {
    await loadModels(sendRequestOnce);
    scheduleRefresh();
  } catch (error) {
    if (!(error instanceof DisplayableError)) throw error;
  }
}

addClickHandler("language", () => changeSettings({ language: getOtherLanguage() }));
addClickHandler("example", insertExample);
addClickHandler("clear", clearInput);
addClickHandler("undo-clear", undoClear);
addClickHandler("use-hinted-model", () => {
  getElement("workspace").focus({ preventScroll: true });
  changeSettings({ model: getHintedModel() });
});
textBox.addEventListener("input", () => handleInput(true));
getElement("modes").addEventListener("input", ({ target }) =>
  changeSettings({ mode: target.value }),
);
getElement("fix").addEventListener("input", ({ target }) =>
  changeSettings({ fix: target.checked }),
);
getElement("model").addEventListener("input", ({ target }) =>
  changeSettings({ model: target.value }),
);
getElement("settings").addEventListener("toggle", ({ target }) => {
  if (target.open) checkForModelChanges();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) checkForModelChanges();
});
addEventListener("hashchange", () => {
  readTokenFromUrl();
  verifyToken();
  checkForModelChanges();
});

readTokenFromUrl();
setUnauthorizedHandler(requestToken);
initializeActions();
renderSettings();
handleInput(false);
