// Calls to the coordinator. Paths are relative, so that a proxy can serve the page under a prefix.

const KEY = "tapswarm-token";
const PATIENCE_MS = 10_000;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (text) => sessionStorage.setItem(KEY, text),
  forget: () => sessionStorage.removeItem(KEY),
};

// `isOwn` says that the words are the coordinator's, and not a proxy's or the browser's.
class Refusal extends Error {
  constructor(status, message, isOwn = false) {
    super(message);
    Object.assign(this, { status, isOwn });
  }
}

export async function call(path, { body, patience = PATIENCE_MS } = {}) {
  const headers = { "content-type": "application/json" };
  // A header takes only ASCII, and so does any valid token.
  if (token.get()) headers.authorization = `Bearer ${token.get().replace(/[^!-~]/g, "?")}`;
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(patience) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Refusal(0, navigator.onLine ? "the coordinator does not answer" : "this computer is offline");
  });
  const { ok, status } = response;
  // A proxy may answer in its place, with an error page or even with a page of its own to sign in on.
  if (!response.headers.has("tapswarm-dashboard")) throw new Refusal(status, `a proxy answered in place of the coordinator, with status ${status}`);
  if (!ok) throw new Refusal(status, (await response.text().catch(() => "")) || `the coordinator answered with status ${status}`, true);
  return response;
}

export async function json(path) {
  return (await call(path)).json().catch(() => {
    throw new Refusal(0, "the coordinator's answer was cut short");
  });
}
