// Small pieces of wording that several screens share.

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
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
