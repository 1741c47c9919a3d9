"""Reading a reply in words, for `choices.parse_choice`: `marks` finds its final answer, and `reading` the choice."""
