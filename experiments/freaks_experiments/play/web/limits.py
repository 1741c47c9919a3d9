"""The server's limits. docs/http-api.md states each."""

MAX_BODY_BYTES = 1 << 20
MAX_OPEN_TABLES = 100  # unfinished games in the folder of saves
MAX_STEPS = 50_000  # actions in one game
MAX_STEPS_SENT = 128  # in one request; a trade of every card fits
MAX_BUDGET = 5_000  # after an agent's name, as in search:200
MAX_QUESTIONS = 8  # moves in posted positions or replays that agents work on at once
MAX_UPLOADS = 16  # posted replays kept to watch; the oldest gives way
MAX_CURVE_POINTS = 1_000
MAX_LISTED = 200  # games on one page of a collection
MAX_LOG_LINES = 200  # in a view, unless `log_from` asks for more
ADVANCE_SECONDS = 5.0  # after this long, a request lets no agent begin another decision
