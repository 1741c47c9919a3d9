"""A browser tab, with the things that a person does at the page."""

import json
import random

# A point of a target at which a click reaches it.
POINT_OF_TARGET = """(target) => {
    target.scrollIntoView({block: "center"});
    const box = target.getBoundingClientRect();
    for (const across of [0.5, 0.3, 0.7, 0.1, 0.9]) for (const down of [0.5, 0.3, 0.7, 0.1, 0.9]) {
        const [x, y] = [Math.round(box.x + across * box.width), Math.round(box.y + down * box.height)];
        if (target.contains(document.elementFromPoint(x, y))) return [x, y];
    }
    throw new Error(`nothing can be clicked of ${target.outerHTML}`);
}"""
SETTLED = """() => {
    const stage = document.querySelector(".stage:not([aria-busy])");
    return stage && (stage.dataset.status !== "agent" || stage.classList.contains("watching")) && {
        ...stage.dataset,
        lit: stage.querySelectorAll(".live").length,
        buttons: stage.querySelectorAll(".deciding > .choices > .choice").length,
    };
}"""
FOLLOW_LINK = """(screen) => new Promise((done) => {
    addEventListener("hashchange", () => done(), {once: true});
    history.replaceState(null, "", "#elsewhere");
    location.hash = screen;
})"""
BUTTONS = ".deciding > .choices > .choice"


class Tab:
    def __init__(self, page, pace, is_phone):
        self.page, self.is_phone = page, is_phone
        self.errors, self.requested = [], []
        page.set_default_timeout(180_000)  # the server may have to compile a game first
        page.on("console", lambda message: message.type in ("error", "warning") and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requested.append(request.url))
        page.add_init_script(f"if (location.host) localStorage['freaks.pace'] ??= {json.dumps(json.dumps(pace))}")

    def sit_down(self, game, players=("human", "random"), seed=1, content=None, chance="sampled", **options):
        """Starts a game through the API, and opens it."""
        table = {"game": game, "players": list(players), "seed": seed, "options": options, "content": content}
        response = self.page.request.post("/api/v1/tables", data=table | {"chance": chance}, timeout=0)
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
        state = self.page.wait_for_function(SETTLED, polling=40).json_value()
        return {**state, "step": int(state["step"])}

    def skip_to(self, words):
        """Plays at random through the API until some choice begins with these words, and then opens that position."""
        self.settle()
        view, rng = self.view(layout="none"), random.Random(0)
        while not any(choice["label"].startswith(words) for choice in view["choices"]):
            move = {"revision": view["revision"], "actions": [rng.choice(view["choices"])["action"]]}
            view = self.page.request.post(f"/api/v1/tables/{self.id}/actions?layout=none", data=move).json()
        self.visit(f"#/table/{self.id}")
        self.settle()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def point_of(self, index):
        """Where to click on one of the lit targets."""
        return self.page.locator(".live").nth(index).evaluate(POINT_OF_TARGET)

    def press_target(self, index):
        press = self.page.touchscreen.tap if self.is_phone else self.page.mouse.click
        press(*self.point_of(index))

    def play_one(self, state, rng):
        """Makes a random choice, on the picture if any of it is lit. Returns whether it was on the picture."""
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

    def overflows(self):
        """Whether the page can be scrolled sideways."""
        return self.page.evaluate("document.documentElement.scrollWidth") > self.page.viewport_size["width"]

    def expect_refusal(self, status):
        """Chromium logs each refused request as an error."""
        self.errors.remove(next(error for error in self.errors if f"status of {status}" in error))
