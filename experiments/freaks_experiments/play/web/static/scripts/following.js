// Keeps something that is slow to read, such as a chart, in step with the view that it belongs to.

import * as api from "./api.js";

const GROWTH_WAIT_MS = 1500; // while agents play, it is read again no more often than this

export class Following {
  #wanted = null; // {subject, revision, read}
  #shown = {};
  #isReading = false;

  /** `clear()` takes away what is on show, and `fail(error, retry)` says why nothing is. */
  constructor({ clear, show, fail }, signal) {
    Object.assign(this, { clear, show, fail, signal });
  }

  /** Asks for what `read()` gives, unless that is on show. What was read for another `subject` goes at once. */
  async want(subject, revision, read) {
    if (subject !== this.#wanted?.subject) {
      this.#shown = {};
      this.clear();
    }
    this.#wanted = { subject, revision, read };
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      while (!this.signal.aborted && ["subject", "revision"].some((key) => this.#shown[key] !== this.#wanted[key])) {
        if (this.#shown.subject) await api.wait(GROWTH_WAIT_MS);
        await this.#read(this.#wanted);
      }
    } finally {
      this.#isReading = false;
    }
  }

  async #read(wanted) {
    const [found, error] = await wanted.read().then((answer) => [answer], (refusal) => [null, refusal]);
    if (this.signal.aborted || wanted.subject !== this.#wanted.subject) return;
    this.#shown = wanted;
    if (!error) return this.show(found);
    this.fail(error, () => {
      const { subject, revision, read } = this.#wanted;
      this.#wanted = null;
      return this.want(subject, revision, read);
    });
  }
}
