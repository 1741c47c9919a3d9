"""A language model as a player: any function from a prompt to a reply. Run it with: make example-language-model

`main` plays a small local model through Transformers. For a hosted one, give the bot a function that calls its API.
"""

import argparse
from collections import Counter
from collections.abc import Callable

import freaks_env
from freaks_agents import Bot
from freaks_experiments.evaluation import evaluate

ATTEMPTS = 2


class LanguageModelBot(Bot):
    """Gets its moves from `ask(prompt)`. Its copies, one for each game and seat, all share `ask` and `tally`."""

    def __init__(self, ask: Callable[[str], str], tally: Counter):
        self.ask, self.tally = ask, tally

    def choose(self, decision):
        prompt = (
            f"You are playing {self.game.title}.\n\n{self.game.how_to_play}\n\n{decision.text}\n\n"
            "Reply with the number of your choice, and nothing else."
        )
        for _ in range(ATTEMPTS):
            try:
                action = decision.parse_action(self.ask(prompt))
            except freaks_env.IllegalActionError as error:  # it names the nearest choices
                prompt += f"\n\nYour reply was not understood: {error}"
            else:
                self.tally["understood"] += 1
                return action
        self.tally["played at random"] += 1  # rather than forfeit the game
        return self.rng.choice(list(decision.choices))


def local_model(name: str) -> Callable[[str], str]:
    from transformers import pipeline

    chat = pipeline("text-generation", name, dtype="float32")

    def ask(prompt):
        (result,) = chat([{"role": "user", "content": prompt}], max_new_tokens=8, do_sample=False)
        return result["generated_text"][-1]["content"]

    return ask


def main(game: str, model: str, games: int, max_turns: int) -> float:
    tally = Counter()
    bot = LanguageModelBot(local_model(model), tally)
    score = evaluate(freaks_env.load_game(game, max_turns=max_turns), bot, "random", games=games).score
    print("decisions:", dict(tally))
    return score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="diaper_bird")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="on Hugging Face, or a folder")
    parser.add_argument("--games", type=int, default=2)
    parser.add_argument("--max-turns", type=int, default=10, help="a model on a CPU takes seconds for each decision")
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
