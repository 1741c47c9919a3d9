"""A browser tab, with the things that a person does at the page."""

import json
import random
import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

# A point of a target at which a click reaches it.
POINT_OF_TARGET = """(target) => {
    for (const block of [null, "center", "start"]) {
        if (block) target.scrollIntoView({block});
        const box = target.getBoundingClientRect();
        for (const across of [0.5, 0.3, 0.7, 0.1, 0.9]) for (const down of [0.5, 0.3, 0.7, 0.1, 0.9]) {
            const [x, y] = [Math.round(box.x + across * box.width), Math.round(box.y + down * box.height)];
            if (target.contains(document.elementFromPoint(x, y))) return [x, y];
        }
    }
    throw new Error(`nothing can be clicked of ${target.outerHTML}`);
}"""
SETTLED = """() => {
    const stage = document.querySelector(".stage:not([aria-busy])");
    return stage && (stage.dataset.status !== "agent" || stage.matches(".watching, .recap")) && {
        ...stage.dataset,
        is_recap: stage.matches(".recap"),
        lit: stage.querySelectorAll(".live").length,
        buttons: stage.querySelectorAll(".deciding > .choices > .choice").length,
    };
}"""
# Whether all of an element is inside the window, with nothing over its middle.
IS_IN_VIEW = """(node) => {
    const {left, top, right, bottom} = node.getBoundingClientRect();
    const over = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return left >= 0 && top >= 0 && right <= innerWidth + 1 && bottom <= innerHeight + 1 && node.contains(over);
}"""
FOLLOW_LINK = """(screen) => new Promise((done) => {
    addEventListener("hashchange", () => done(), {once: true});
    history.replaceState(null, "", "#elsewhere");
    location.hash = screen;
})"""
# Playwright's own routes can miss a request that is sent just after they are set.
LOSE_REQUEST = """(part) => {
    const real = fetch;
    window.fetch = (address, request) => {
        if (!address.includes(part)) return real(address, request);
        window.fetch = real;
        return Promise.reject(new TypeError("Failed to fetch"));
    };
}"""
COUNT_UNANSWERED = """{
    const real = fetch;
    window.unanswered = 0;
    window.fetch = (address, request) => {
        unanswered += 1;
        return real(address, request).finally(() => (unanswered -= 1));
    };
}"""
HOLD_ANSWERS = """(part) => {
    const [real, bodies] = [fetch, []];
    let open;
    const opened = new Promise((go) => (open = go));
    window.fetch = (address, request) => {
        const answer = real(address, request);
        if (!address.includes(part)) return answer;
        const body = answer.then((response) => response.json());
        bodies.push(body);
        return Promise.all([answer, body, opened]).then(([{ok, status}]) => ({ok, status, json: () => body}));
    };
    window.held = bodies;
    window.release = async () => {
        window.fetch = real;
        await Promise.all(bodies);
        open();
        await new Promise((done) => setTimeout(done, 0));  // by when the page has acted on them
    };
}"""
BUTTONS = ".deciding > .choices > .choice"


class Tab:
    def __init__(self, page, pace, is_phone):
        self.page, self.is_phone = page, is_phone
        self.errors, self.requested = [], []
        self._devtools, self._tapped_at = page.context.new_cdp_session(page), 0
        page.set_default_timeout(180_000)  # the server may have to compile a game first
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requested.append(request.url))
        page.add_init_script(COUNT_UNANSWERED)
        page.add_init_script(f"if (location.host) localStorage['freaks.pace'] ??= {json.dumps(json.dumps(pace))}")

    def sit_down(
        self, game, players=("human", "random"), seed=1, content=None, chance="sampled", position=None, **options
    ):
        """Starts a game through the API, and opens it."""
        table = {"game": game, "players": list(players), "seed": seed, "options": options, "content": content}
        response = self.page.request.post(
            "/api/v1/tables", data=table | {"chance": chance, "position": position}, timeout=0
        )
        assert response.ok, response.text()
        self.id = response.json()["id"]
        self.visit(f"#/table/{self.id}")

    def visit(self, screen):
        """Goes to a screen as a link would, so that the page is loaded only once."""
        if self.page.url == "about:blank":
            self.page.goto(f"/{screen}")
        else:
            self.page.evaluate(FOLLOW_LINK, screen)

    def view(self, **query):
        """The table as the server has it."""
        return self.page.request.get(f"/api/v1/tables/{self.id}", params=query).json()

    def settle(self):
        """Waits until nothing more will happen by itself, and returns what the page says of its state."""
        state = self.page.wait_for_function(SETTLED, polling=15).json_value()
        return {**state, "step": int(state["step"])}

    def skip_to(self, words):
        """Plays at random through the API until some choice begins with these words, and then opens that position."""
        self.settle()
        view, rng = self.view(layout="none"), random.Random(0)
        while not any(choice["label"].startswith(words) for choice in view["choices"]):
            move = {"revision": view["revision"], "actions": [rng.choice(view["choices"])["action"]]}
            view = self.page.request.post(f"/api/v1/tables/{self.id}/actions?layout=none", data=move).json()
        self.visit(f"#/table/{self.id}")
        if self.settle()["is_recap"]:
            self.button("Continue").click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def point_of(self, index):
        """Where to click on one of the lit targets."""
        return self.page.locator(".live").nth(index).evaluate(POINT_OF_TARGET)

    def press_target(self, index):
        self.press_at(self.point_of(index))

    def press_at(self, point):
        """A phone's taps are stamped a second apart, so that none is taken for the second half of a double tap."""
        if not self.is_phone:
            self.page.mouse.click(*point)
            return
        self._tapped_at = max(time.time(), self._tapped_at) + 1
        for kind, points in (("touchStart", [dict(zip("xy", point, strict=True))]), ("touchEnd", [])):
            self._devtools.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": self._tapped_at}
            )

    def press_on(self, locator):
        self.press_at(locator.evaluate(POINT_OF_TARGET))

    def play_one(self, state, rng):
        """Makes a random choice, on the picture if any of it is lit. Returns whether it was on the picture."""
        if state["is_recap"]:
            self.button("Continue").click()
            return False
        is_on_picture = state["lit"] > 0 and (not state["buttons"] or rng.random() < 0.8)
        if is_on_picture:
            self.press_target(rng.randrange(state["lit"]))
            if self.page.locator(".selected").count():
                self.click(f"{BUTTONS} >> nth=0")
        else:
            plain = self.page.locator(f"{BUTTONS}:not([aria-haspopup])")
            plain.nth(rng.randrange(plain.count())).click(force=True)
        return is_on_picture

    def click(self, selector):
        self.page.locator(selector).click()

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def expect_message(self, selector, words):
        """Waits for these words, which must be inside the window and not only in the document."""
        message = self.page.locator(selector).filter(has_text=re.compile(words))
        expect(message).to_be_visible()
        assert message.evaluate(IS_IN_VIEW), message.inner_text()

    def overflows(self):
        """Whether the page can be scrolled sideways."""
        return self.page.evaluate("document.documentElement.scrollWidth") > self.page.viewport_size["width"]

    def lose_next_request(self, part):
        """The next whose address holds this fails, as if the server had stopped."""
        self.page.evaluate(LOSE_REQUEST, part)

    @contextmanager
    def answers_held(self, part):
        """Until the block ends, the page hears nothing of its requests whose address holds this. It must make one."""
        self.page.evaluate(HOLD_ANSWERS, part)
        try:
            yield
            assert self.page.evaluate("held.length")
        finally:
            self.page.evaluate("release()")

    def await_answers(self):
        self.page.wait_for_function("() => unanswered === 0", polling=15)

    def expect_refusal(self, status):
        """Chromium logs each refused request as an error. One press may send several, so all are waited for."""
        self.await_answers()
        refused = [error for error in self.errors if f"status of {status}" in error]
        assert refused
        self.errors = [error for error in self.errors if error not in refused]
