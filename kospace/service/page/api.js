// The HTTP client and its bearer token.

const TIMEOUT_MS = 20_000;

/** An error to display. `messageKey` is a key of MESSAGES; `status` is the HTTP status, if any. */
export class DisplayableError extends Error {
  constructor(messageKey, detail = "", status = undefined) {
    super(detail);
    this.messageKey = messageKey;
    this.status = status;
  }
}

let token = history.state?.token;
let handleUnauthorized = async () => false;

// `history.state` survives a reload, and is not part of the URL or of any request.
export function setToken(value) {
  token = value.trim();
  history.replaceState({ token }, "", location.pathname);
}

export function readTokenFromUrl() {
  const match = location.hash.match(/^#token=(.+)/);
  if (!match) return;
  try {
    setToken(decodeURIComponent(match[1]));
  } catch {
    setToken(match[1]); // contains a literal "%"
  }
}

/** `handler` is called after a 401, and resolves to whether it has set a valid token. */
export function setUnauthorizedHandler(handler) {
  handleUnauthorized = handler;
}

/** Returns the response body. After a 401, it obtains a token and sends the request again. */
export async function sendRequest(method, route, body) {
  const sentToken = token;
  try {
    return await sendRequestOnce(method, route, body);
  } catch (error) {
    if (error.status !== 401) throw error;
    if (token === sentToken && !(await handleUnauthorized())) throw error;
    return sendRequest(method, route, body);
  }
}

export async function sendRequestOnce(method, route, body) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token.replace(/[^!-~]/g, "?")}`;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let response, responseBody;
  try {
    response = await fetch(`v1/${route}`, { method, headers, signal, body: JSON.stringify(body) });
    // A proxy's 413 is not JSON.
    responseBody = [204, 413].includes(response.status) ? {} : await response.json();
  } catch {
    throw new DisplayableError(signal.aborted ? "timeout" : "offline");
  }
  if (response.ok) return responseBody;
  const { status } = response;
  if (status === 401) throw new DisplayableError("unauthorized", "", status);
  if (status === 413 || /at most \d+ char/.test(responseBody.detail)) {
    throw new DisplayableError("tooLong", "", status);
  }
  throw new DisplayableError("requestFailed", responseBody.detail, status);
}
