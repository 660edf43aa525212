// Calls to the coordinator. Paths are relative, so that a proxy can serve the page under a prefix.

const KEY = "tapswarm-token";
const PATIENCE_MS = 10_000;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  set: (text) => sessionStorage.setItem(KEY, text),
  forget: () => sessionStorage.removeItem(KEY),
};

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call(path, { body, patience = PATIENCE_MS } = {}) {
  const headers = { "content-type": "application/json" };
  // A header takes only ASCII, and so does any valid token.
  if (token.get()) headers.authorization = `Bearer ${token.get().replace(/[^!-~]/g, "?")}`;
  const request = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(patience) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Refusal(0, "the coordinator does not answer");
  });
  if (!response.ok) throw new Refusal(response.status, (await response.text()) || `status ${response.status}`);
  return response;
}
