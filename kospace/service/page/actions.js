// The buttons that copy the output, save it as feedback, and delete it again.

import { DisplayableError } from "./api.js";
import { getElement, setDisabled, setText, writeClipboard } from "./dom.js";
import { SavedFeedback } from "./feedback.js";
import { getMessages } from "./messages.js";
import { sendWithModel } from "./models.js";
import { getCurrentOutput, isCurrentOutput, review } from "./output.js";
import { addClickHandler, setStatus } from "./status.js";

const savedFeedback = new SavedFeedback();

async function copyOutput() {
  const isCopied = await writeClipboard((await getCurrentOutput()).corrected);
  const [messages, { pendingCount }] = [getMessages(), review];
  if (!isCopied) throw new DisplayableError("copyFailed");
  if (!pendingCount) return setStatus(messages.copied);
  setStatus(`${messages.copied} ${messages.formatNotApplied(pendingCount)}`, "notice");
}

async function confirmOutput() {
  const output = await getCurrentOutput();
  // A saved text is training data, so it must not contain a mistake that nobody has looked at.
  if (review.pendingCount) {
    review.selectPendingFinding();
    setStatus(getMessages().formatDecideFirst(review.pendingCount), "notice");
    return review.scrollToSelection();
  }
  review.clearSelection();
  const clipboardResult = writeClipboard(output.corrected);
  try {
    await sendWithModel((model) => savedFeedback.saveEntry({ ...output, model }));
  } catch (error) {
    throw error.messageKey === "timeout" ? new DisplayableError("saveTimeout") : error;
  } finally {
    renderDeleteButtons();
  }
  const [isCopied, messages] = [await clipboardResult, getMessages()];
  const parts = [isCopied ? messages.copied : messages.copyFailed, messages.saved];
  if (!isCurrentOutput(output)) parts.push(messages.laterChangesNotSaved);
  setStatus(parts.join(" "), isCopied ? "success" : "error");
}

async function reportDeletion(deletion) {
  await deletion;
  getElement("confirm").focus({ preventScroll: true });
  renderDeleteButtons(true);
  const { deleted, othersRemain } = getMessages();
  setStatus(savedFeedback.hasEntries ? `${deleted} ${othersRemain}` : deleted);
}

// While other texts remain after a deletion, the first button is disabled but keeps its position,
// so that a double tap deletes none of them.
function renderDeleteButtons(isLatestDeleted = false) {
  const { hasEntries } = savedFeedback;
  getElement("delete-latest").hidden = !hasEntries;
  getElement("delete-latest").disabled = isLatestDeleted;
  getElement("delete-all").hidden = !(isLatestDeleted ? hasEntries : savedFeedback.hasOtherTexts);
}

/** While `handler` runs, the button `id` ignores clicks and has the message `busyKey`. */
function addHandlerWithBusyState(id, busyKey, handler) {
  const { dataset } = getElement(id);
  const idleKey = dataset.message;
  const setBusy = (isBusy) => {
    dataset.message = isBusy ? busyKey : idleKey;
    setText(id, getMessages()[dataset.message]);
    setDisabled(id, isBusy);
    getElement(id).classList.toggle("busy", isBusy);
  };
  addClickHandler(id, async () => {
    setStatus("");
    setBusy(true);
    await handler().finally(() => setBusy(false));
  });
}

export function initializeActions() {
  for (const id of ["copy", "copy-only"]) addClickHandler(id, copyOutput);
  addHandlerWithBusyState("confirm", "saving", confirmOutput);
  addHandlerWithBusyState("delete-latest", "deleting", () =>
    reportDeletion(savedFeedback.deleteLatest()),
  );
  addHandlerWithBusyState("delete-all", "deleting", () =>
    reportDeletion(savedFeedback.deleteAll()),
  );
  renderDeleteButtons();
}
