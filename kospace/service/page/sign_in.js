// The token form: a modal dialog, so that it is visible wherever the page is scrolled.

import { DisplayableError, sendRequestOnce, setToken } from "./api.js";
import { getElement, setText } from "./dom.js";
import { getMessages } from "./messages.js";

const dialog = getElement("sign-in");
const tokenBox = getElement("token");
let result; // the promise that concurrent requests share while the dialog is open

/** Opens the dialog. Resolves to true once the server accepts a token, or false if dismissed. */
export function requestToken() {
  result ??= new Promise((resolve) => {
    const handleClose = () => {
      result = undefined;
      tokenBox.value = "";
      resolve(dialog.returnValue === "accepted");
    };
    dialog.addEventListener("close", handleClose, { once: true });
    dialog.returnValue = "";
    setError("");
    dialog.showModal();
  });
  return result;
}

/** If the dialog is open, closes it or displays why the current token was not accepted. */
export async function verifyToken() {
  if (!dialog.open) return;
  setError("");
  try {
    await sendRequestOnce("GET", "models");
    dialog.close("accepted");
  } catch (error) {
    if (!(error instanceof DisplayableError)) throw error;
    setError(error.status === 401 ? getMessages().wrongToken : getMessages().offline);
    tokenBox.select();
  }
}

function setError(message) {
  setText("token-error", message);
  tokenBox.setAttribute("aria-invalid", Boolean(message));
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(tokenBox.value);
  verifyToken();
});
getElement("cancel-sign-in").addEventListener("click", () => dialog.close());
