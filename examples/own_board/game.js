// Diaper Bird for two, with its own deck and shuffle. It knows nothing of the server but the words of a position.

const [TOP, MIDDLE, BOTTOM] = [0, 1, 2];
const PARTS = ["top", "middle", "bottom"];
const COLOURS = ["red", "green", "blue", "purple"];
// The numbers of the actions, from `freaks describe diaper_bird`.
const [PLACE, ATTACH, SWAP, DRAW, TAKE_EXTRA, DECLINE, STEAL] = [0, 5, 10, 15, 16, 17, 18];

const partOf = (card) => ({ bird: TOP, diaper: BOTTOM })[card] ?? PARTS.indexOf(card.split(" ").at(-1));
const isBolt = (card) => card === "bird" || card === "diaper";
const match = (one, other) => (isBolt(one) && isBolt(other)) || one.split(" ")[0] === other.split(" ")[0];
const isBigWeirdo = (column) => column.every(Boolean);
const isShmeirdo = (column) => isBigWeirdo(column) && match(column[TOP], column[BOTTOM]);

export class Game {
  players = [0, 1].map(() => Array.from({ length: 5 }, () => [null, null, null]));
  deck = Object.entries({ middle: 40, bird: 4, diaper: 4 })
    .concat(COLOURS.flatMap((colour) => [[`${colour} top`, 7], [`${colour} bottom`, 7]]))
    .flatMap(([card, copies]) => Array(copies).fill(card));
  discards = [];
  seat = Math.floor(2 * Math.random());

  /** `ask(task, choices)` settles with the action that the player at `seat` picks. A choice is `{action, label}`. */
  constructor(ask) {
    this.ask = ask;
  }

  /** The game as the server reads it: see /api/v1/games/diaper_bird/position-schema. */
  position() {
    const discards = {};
    for (const card of this.discards) discards[card] = (discards[card] ?? 0) + 1;
    const { swaps, drawing, extras } = this;
    return {
      game: "diaper_bird-v0",
      turn_player: `player_${this.seat}`,
      players: this.players.map((columns) => ({ columns: columns.map((column) => column.filter(Boolean)) })),
      discards,
      ...(drawing ? { drawing, extra_cards: extras } : { swaps }),
    };
  }

  /** Plays to the end, and returns the winner's seat. */
  async play() {
    for (; ; this.seat = 1 - this.seat) {
      await this.#takeTurn();
      if (this.#hasWon) return this.seat;
    }
  }

  get #own() {
    return this.players[this.seat];
  }

  get #hasWon() {
    return this.#own.every(isBigWeirdo) || this.#own.filter(isShmeirdo).length >= 3;
  }

  async #takeTurn() {
    Object.assign(this, { swaps: 0, drawing: null });
    while (await this.#swap()) this.swaps += 1;
    this.extras = this.#own.filter(isBigWeirdo).flat().filter(isBolt).length;
    const drawing = (this.drawing = { hand: [], draws_due: this.swaps + 1, creeps: [], victim: null });
    while (!this.#hasWon && (drawing.draws_due > 0 || (await this.#takesExtra()))) {
      drawing.draws_due = Math.max(drawing.draws_due - 1, 0);
      if (this.deck.length === 0) this.deck = this.discards.splice(0);
      drawing.hand = this.deck.splice(Math.floor(Math.random() * this.deck.length), 1);
      await this.#playHand();
      while (!this.#hasWon && drawing.creeps.length > 0) await this.#creep();
    }
  }

  async #swap() {
    const swaps = this.#own.flatMap((column, at) => (column[MIDDLE] && !isShmeirdo(column)
      ? { action: SWAP + at, label: `swap the middle of column ${at + 1}` } : []));
    const action = await this.ask("swap a middle or draw", [{ action: DRAW, label: "start drawing" }, ...swaps]);
    if (action !== DRAW) this.discards.push(...this.#own[action - SWAP].splice(MIDDLE, 1, null));
    return action !== DRAW;
  }

  async #takesExtra() {
    const choices = [{ action: TAKE_EXTRA, label: "take an extra card" }, { action: DECLINE, label: "decline" }];
    if (this.extras === 0 || (await this.ask("take an extra card or not", choices)) === DECLINE) return false;
    this.extras -= 1;
    return true;
  }

  async #playHand() {
    const { hand, creeps } = this.drawing;
    for (; hand.length > 0 && !this.#hasWon; hand.shift()) {
      const [card, part] = [hand[0], partOf(hand[0])];
      const choices = this.#own.flatMap((column, at) => {
        if (column[part] || creeps.includes(at + 1)) return [];
        const end = part !== MIDDLE && !column[MIDDLE] && column[BOTTOM - part];
        const attaches = end && (isBolt(card) || isBolt(end) || match(card, end));
        const creep = attaches ? [{ action: ATTACH + at, label: `make a Creep in column ${at + 1}` }] : [];
        return [{ action: PLACE + at, label: `place in column ${at + 1}` }, ...creep];
      });
      if (choices.length === 0) {
        this.discards.push(card);
        continue;
      }
      const action = await this.ask(`play the ${card}`, choices);
      this.#own[action % 5][part] = card;
      if (action >= ATTACH) creeps.push(action - ATTACH + 1);
    }
  }

  async #creep() {
    const { drawing } = this;
    const theirs = this.players[1 - this.seat];
    drawing.victim = `player_${1 - this.seat}`;
    while (drawing.hand.length < 2) {
      const loose = theirs.flatMap((column, at) => column.flatMap((card, part) => (card && !isShmeirdo(column)
        ? { action: STEAL + 3 * at + part, label: `steal the ${card} of column ${at + 1}` } : [])));
      if (loose.length === 0) break;
      const place = (await this.ask("steal a card", loose)) - STEAL;
      drawing.hand.push(...theirs[Math.floor(place / 3)].splice(place % 3, 1, null));
    }
    drawing.victim = null;
    await this.#playHand();
    this.discards.push(...this.#own[drawing.creeps.shift() - 1].splice(0, 3, null, null, null).filter(Boolean));
  }
}
