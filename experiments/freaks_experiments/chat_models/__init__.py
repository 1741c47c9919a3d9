"""What any work with a chat model needs: its log, its counts and its reasoning."""

from freaks_experiments.chat_models.forecast import tell_likely_calls
from freaks_experiments.chat_models.reasoning import reasoning_of
from freaks_experiments.chat_models.runs import (
    CHAT_LOG,
    ChatRun,
    entered,
    holds_answers,
    in_part,
    logs_of,
    without_limits,
)
from freaks_experiments.chat_models.usage import ModelUsage, usage_of

__all__ = [
    "CHAT_LOG",
    "ChatRun",
    "ModelUsage",
    "entered",
    "holds_answers",
    "in_part",
    "logs_of",
    "reasoning_of",
    "tell_likely_calls",
    "usage_of",
    "without_limits",
]
