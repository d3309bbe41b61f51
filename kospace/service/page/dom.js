// DOM helpers. Text enters the document only as text nodes, never as HTML.

export const getElement = (id) => document.getElementById(id);

export function createElement(tagName, className, textContent = "") {
  return Object.assign(document.createElement(tagName), { className, textContent });
}

/** Leaves an unchanged text alone, so that a live region does not announce it again. */
export function setText(id, text) {
  if (getElement(id).textContent !== text) getElement(id).textContent = text;
}

/** Unlike `disabled`, `aria-disabled` lets a button keep the focus. */
export function setDisabled(id, isDisabled) {
  getElement(id).setAttribute("aria-disabled", isDisabled);
}

/** Returns whether `text` was copied. */
export async function writeClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The Clipboard API is unavailable over plain HTTP. The legacy command needs a selection.
    const replaceData = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    getSelection().selectAllChildren(document.querySelector("h1"));
    addEventListener("copy", replaceData);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", replaceData);
    getSelection().removeAllRanges();
    return isCopied;
  }
}
