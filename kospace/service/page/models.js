// The server's models, which can change while the page is open.

import { sendRequest } from "./api.js";
import { getElement, setText } from "./dom.js";
import { getMessages } from "./messages.js";
import { settings, updateSettings } from "./settings.js";
import { setStatus } from "./status.js";

const HANGUL = /\p{Script=Hangul}/u;
const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u;
const CHINESE_RUN = /\p{Script=Han}{3}/u;

let modelNames = []; // the first is the default
let hintedModel = null;

const getActiveModel = () => settings.model ?? modelNames[0];
const getModelLabel = (name) => getMessages().modelLabels.get(name) ?? name;

export const getModelNames = () => modelNames;
/** Returns the model that the hint's button selects. */
export const getHintedModel = () => hintedModel;

/** Reads the list with `send`, and returns to the default if the selected model is not in it. */
export async function loadModels(send = sendRequest) {
  modelNames = (await send("GET", "models")).models;
  if (settings.model !== null && !modelNames.includes(settings.model)) {
    const [previous, current] = [settings.model, modelNames[0]].map(getModelLabel);
    setStatus(getMessages().formatModelRemoved(previous, current), "notice");
    updateSettings({ model: null });
  }
  renderModels();
}

/** Calls `send` with the selected model, and again with the default if the server has lost it. */
export async function sendWithModel(send) {
  const { model } = settings;
  try {
    return await send(model);
  } catch (error) {
    if (error.status !== 422 || model === null) throw error;
    await loadModels();
    if (modelNames.includes(model)) throw error;
    return send(settings.model);
  }
}

export function renderModels() {
  const select = getElement("model");
  const options = modelNames.map((name) => new Option(getModelLabel(name), name));
  // Replacing the options would close a list that the user has opened.
  const serialize = (list) => JSON.stringify(Array.from(list, ({ value, text }) => [value, text]));
  if (serialize(options) !== serialize(select.options)) select.replaceChildren(...options);
  select.value = getActiveModel();
  setText("active-model", getModelLabel(getActiveModel()) ?? "");
}

/** Displays a hint if the active model does not read the language of `text`. */
export function renderModelHint(text) {
  const messages = getMessages();
  let hint = "";
  hintedModel = null;
  if (getActiveModel() === "auto" && hasChineseLine(text)) {
    hint = messages.chineseHint;
    if (modelNames.includes("zh")) hintedModel = "zh";
  } else if (getActiveModel() === "zh" && modelNames.includes("auto")) {
    if (HANGUL.test(text) && !hasChineseLine(text))
      [hint, hintedModel] = [messages.koreanHint, "auto"];
  }
  setText("model-hint-text", hint);
  setText("use-hinted-model", messages.formatUseModel(getModelLabel(hintedModel)));
  getElement("use-hinted-model").hidden = !hintedModel;
}

function hasChineseLine(text) {
  const isChinese = (line) => CHINESE_RUN.test(line) && !HANGUL.test(line);
  return !KANA.test(text) && text.split("\n").some(isChinese);
}
