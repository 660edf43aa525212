// The tester's link: calls to the portal with its token, and the code that it has earned.

const PATIENCE_MS = 15_000;
// A mail program may add to a link, or move its token out from behind the `#`.
const token = `${location.hash} ${location.search}`.match(/T[\w-]{62}/)?.[0] ?? "";

export const byId = (id) => document.getElementById(id);

/** The portal's own reason for saying no. Any other failure is thrown as it came. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const answer = await fetch(`api/${path}`, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  if (answer.ok) return answer;
  const isOwn = answer.status < 500 && answer.headers.get("content-type")?.startsWith("text/plain");
  throw isOwn ? new Refusal(answer.status, await answer.text()) : new Error(`status ${answer.status}`);
}

export const post = (path, options = {}) => call(path, { method: "POST", ...options });

/** Keeps a code in the browser, where it outlasts the portal. Returns the one that is kept, if any. */
export function keepCode(code) {
  try {
    if (code) localStorage.setItem(`code ${token}`, code);
    return localStorage.getItem(`code ${token}`);
  } catch {
    // A browser that blocks cookies refuses storage too.
    return code;
  }
}
