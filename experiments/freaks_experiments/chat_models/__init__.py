"""What evaluations, tournaments and the watch screen do for a chat model: its log, its counts and its reasoning."""

from freaks_experiments.chat_models.forecast import tell_calls_in_training, tell_likely_calls
from freaks_experiments.chat_models.reasoning import reasoning_of
from freaks_experiments.chat_models.runs import CHAT_LOG, ChatRun, at_a_table, entered, holds_answers, logs_of
from freaks_experiments.chat_models.usage import ModelUsage, usage_of

__all__ = [
    "CHAT_LOG",
    "ChatRun",
    "ModelUsage",
    "at_a_table",
    "entered",
    "holds_answers",
    "logs_of",
    "reasoning_of",
    "tell_calls_in_training",
    "tell_likely_calls",
    "usage_of",
]
