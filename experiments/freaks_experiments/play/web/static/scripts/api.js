// Calls the server's HTTP API: see docs/http-api.md.

/** A request that the server refused, or never answered. `code` is the server's, or "unreachable". */
export class ApiError extends Error {
  constructor({ detail, code }) {
    super(detail);
    this.code = code;
  }
}

/** A path with a query string, which leaves out the values that are null or undefined, and repeats a list's name. */
function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const given = new URLSearchParams(pairs.filter(([, value]) => value != null)).toString();
  return given ? `${path}?${given}` : path;
}

/** The address of a route, from the parts of its path. */
export function address(path, query) {
  return withQuery(`api/v1/${path.map(encodeURIComponent).join("/")}`, query);
}

/** The address of one of the page's screens. */
export function screen(name, id, query) {
  return withQuery(`#/${name}/${encodeURIComponent(id)}`, query);
}

/** Settles after so many milliseconds, for the server to be asked again then. */
export function wait(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function get(path, query) {
  return call(address(path, query), {});
}

/** Posts an object as JSON, or a file as it is. */
export function post(path, body, query) {
  return call(address(path, query), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
}

export function remove(path) {
  return call(address(path), { method: "DELETE" });
}

async function call(url, request) {
  const response = await fetch(url, request).catch(() => {
    throw new ApiError({ code: "unreachable", detail: "The server does not answer. Is freaks serve still running?" });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new ApiError(answer ?? { code: "failed", detail: `The server failed, with status ${response.status}.` });
}
