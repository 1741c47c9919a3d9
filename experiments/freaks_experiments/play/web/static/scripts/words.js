// Small pieces of wording that several screens share.

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A choice's label, with the steps that the game would then play unasked. */
export function inFull({ label, forced }) {
  return [label, ...forced].join(", then ");
}

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The players of a game in a few words, such as "person v 3 × easy". */
export function lineUp(agents) {
  const seats = (agent) => agents.filter((each) => each === agent).length;
  return [...new Set(agents)]
    .map((agent) => (seats(agent) > 1 ? `${seats(agent)} × ` : "") + holder(agent))
    .join(" v ");
}

/** Who holds a seat, from the server's name for them. */
export function holder(agent) {
  return agent === "human" ? "person" : (agent ?? "");
}

/** The seats that people hold. */
export function people({ players }) {
  return [...players.keys()].filter((seat) => players[seat].agent === "human");
}

/** The seats with the largest of these shares of the win. */
export function winners(shares) {
  return [...shares.keys()].filter((seat) => shares[seat] === Math.max(...shares));
}

/** What a view's sentences call a seat. */
export function nameOf(view, seat) {
  const isAlone = String(people(view)) === String(view.seat) && view.status !== "recording";
  return isAlone && seat === view.seat ? "You" : view.players[seat].name;
}
