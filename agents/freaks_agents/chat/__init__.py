"""`chat-model:NAME`: a language model behind an OpenAI-style endpoint, as an agent. See docs/language-models.md."""
