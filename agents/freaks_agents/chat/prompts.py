"""What a chat model is told, and how its reply is read."""

from typing import NamedTuple

from freaks_agents.chat.endpoint import Messages, Reply
from freaks_agents.errors import AgentError
from freaks_env import FileFormatError, IllegalActionError
from freaks_env.choices import is_definite, parse_choice
from freaks_env.core import AnyGame
from freaks_env.files import MAX_TOML_BYTES, expand_home, read_text

PROMPT = """\
You are playing {title}, and want the largest share of the win. These are the rules.

{rules}

At each decision you get the position, what has happened since you were last asked, and your choices, numbered.

{decision}

Think briefly if it helps. End your reply with a line that says "Final answer:" and the number of your choice."""

FAILURES = ("cut_off", "refused", "illegal", "not_understood")

_LONGEST_ECHO = 2000  # of a reply, when the model is asked again
_AGAIN = 'Reply again, and end with a line that says "Final answer:" and the number of your choice.'


class Prompt(NamedTuple):
    """The words round each decision.

    Attributes:
        system: The system message. It is the same for a whole run and comes first, so a server can cache it.
        closing: What follows each decision.
    """

    system: str
    closing: str

    def messages(self, decision: str) -> Messages:
        """The request for one decision."""
        user = {"role": "user", "content": f"{decision}\n\n{self.closing}".strip()}
        return [{"role": "system", "content": self.system}, user] if self.system else [user]


def read_template(path: str | None) -> str:
    """The text of a user's prompt, or else ours."""
    if path is None:
        return PROMPT
    try:
        template = read_text(expand_home(path), MAX_TOML_BYTES).strip()
    except FileFormatError as error:
        raise AgentError(f"the chat model's prompt {error}") from None
    if not template or template.count("{decision}") > 1:
        raise AgentError(f"the chat model's prompt {path}: should have some text, with {{decision}} in it at most once")
    return template


def prompt_for(game: AnyGame, template: str) -> Prompt:
    """A template with the game's title and rules filled in. Any other braces stay as they are."""
    system, _, closing = template.partition("{decision}")
    return Prompt(
        *(
            part.replace("{title}", game.title).replace("{rules}", game.how_to_play).strip()
            for part in (system, closing)
        )
    )


def read_reply(reply: Reply, choices: dict[int, str]) -> int | tuple[str, str]:
    """The action that a reply names; or else one of `FAILURES`, and that in words for the model."""
    if reply.finish_reason == "length":  # even "Final answer: 1" may be the start of 12
        return "cut_off", "Your reply was cut off at the token limit, so be much briefer."
    if reply.finish_reason == "content_filter":
        return "refused", "No move came back. This is only a board game."
    try:
        return parse_choice(reply.text, choices)
    except IllegalActionError as error:
        if is_definite(reply.text, choices):
            return "illegal", f"That is not one of your choices: {error}."
        return "not_understood", f"Your reply was not understood: {error}."


def asked_again(messages: Messages, reply: str, problem: str) -> Messages:
    """The conversation so far, with a reply that could not be used and the reason."""
    echo = {"role": "assistant", "content": reply[-_LONGEST_ECHO:].strip() or "..."}
    return [*messages, echo, {"role": "user", "content": f"{problem} {_AGAIN}"}]
