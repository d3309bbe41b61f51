// The status line, with an optional button, and the display of errors.

import { DisplayableError } from "./api.js";
import { getElement, setText } from "./dom.js";
import { getMessages } from "./messages.js";

const actionButton = getElement("status-action");
let handleAction;

/** `kind` is "success", "notice" or "error". `action` is `{label, handler}`. */
export function setStatus(message, kind = "success", action = undefined) {
  setText("status", message);
  getElement("status").className = kind;
  // A hidden button would drop the focus to the start of the page.
  if (!action && document.activeElement === actionButton) {
    getElement("workspace").focus({ preventScroll: true });
  }
  actionButton.hidden = !action;
  actionButton.textContent = action?.label ?? "";
  handleAction = action?.handler;
}

/** Clears an error that offers a retry, once the operation has succeeded without that button. */
export function clearRetryableError() {
  if (handleAction && getElement("status").className === "error") setStatus("");
}

/** Runs `operation`, and displays its `DisplayableError`. `retry` adds a button that calls it. */
export async function runWithErrorDisplay(operation, retry = undefined) {
  try {
    await operation();
  } catch (error) {
    if (!(error instanceof DisplayableError)) throw error;
    const messages = getMessages();
    const canRetry = retry && error.messageKey !== "tooLong";
    const action = canRetry ? { label: messages.retry, handler: retry } : undefined;
    setStatus(`${messages[error.messageKey]} ${error.message}`.trim(), "error", action);
  }
}

/** Calls `handler` when the button `id` is clicked, unless it is `aria-disabled`. */
export function addClickHandler(id, handler) {
  getElement(id).addEventListener("click", ({ currentTarget }) => {
    if (currentTarget.getAttribute("aria-disabled") !== "true") runWithErrorDisplay(handler);
  });
}

addClickHandler("status-action", () => {
  const handler = handleAction;
  setStatus("");
  return handler();
});
