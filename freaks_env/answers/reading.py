"""Which choice a short text names. Every word must be accounted for: by that one choice, or as a harmless word."""

import re
from collections.abc import Mapping
from functools import lru_cache

from freaks_env.answers.words import Word, spelling, vocabulary, words_of
from freaks_env.core.legal import MAX_ACTIONS

# Words that say only that something is chosen.
_HARMLESS = vocabulary(
    "# action alright am an and answer be best choice choose chosen decide decision definitely dice dollars final here "
    "hence i'd i'll i'm is it it's item just let let's letter me my now number ok okay option our pick please select "
    "selected selection shall should so sure the then therefore think this thus time to very we well will word would"
)
# Where a choice's own verb is left out, one of these could mean its opposite, as "take" does of "give".
_VAGUE_VERBS = vocabulary("take want like play go going move do make")
# A choice with such a verb is the opposite of its other words, so the verb cannot be left out.
_CONTRARY_VERBS = vocabulary("decline cancel refuse return")
_BEFORE_A_PLACE = vocabulary("option choice #")
_NUMERALS = {
    word: str(number)
    for words in ("one two three four five six seven eight nine ten", "first second third fourth fifth sixth")
    for number, word in enumerate(spelling(words), start=1)
}
_ASIDE = re.compile(r"\([^)]*\)|:.*")  # a choice's odds and other remarks


class Choice:
    """One choice's words, and its place in the list, counted from 1."""

    def __init__(self, place: int, text: str) -> None:
        self.place, self.words = str(place), words_of(text)
        self.texts = [word.text for word in self.words]
        self.verb = self.texts[0] if self.texts else ""
        self.gist = spelling(_ASIDE.sub(" ", text))

    def has(self, word: Word) -> bool:
        """Whether the word is one of its own. What follows "not", or a word such as "column", must do so here too."""
        counts = word.is_number and word.before and any(w.is_number and w.before == word.before for w in self.words)
        if counts or word.before == "not" or (word.is_number and word.text not in self.gist):
            return word in self.words
        return word.text in self.texts


_choice = lru_cache(maxsize=4096)(Choice)  # a game offers the same words again and again


class Menu:
    """The choices of one decision, by action."""

    def __init__(self, choices: Mapping[int, str]) -> None:
        self.choices = {action: _choice(place, text) for place, (action, text) in enumerate(choices.items(), start=1)}
        self.verbs = {choice.verb for choice in self.choices.values()}
        self._at_place = {choice.place: action for action, choice in self.choices.items()}
        self.words = {text for choice in self.choices.values() for text in choice.texts}
        self._gist_words = {text for choice in self.choices.values() for text in choice.gist}
        telling = self.verbs.union(*(choice.gist[-1:] for choice in self.choices.values()))
        self._harmless, self._vague = _HARMLESS - telling, _VAGUE_VERBS - telling

    def named_by(self, text: str) -> list[int]:
        """The actions that account for the whole text. It is understood if there is just one."""
        words = [self._as_digits(word) for word in words_of(text)]
        texts = [word.text for word in words]
        if in_full := [action for action, choice in self.choices.items() if choice.texts == texts]:
            return in_full
        if places := self._places(words):
            action, rest = self._at_place.get(places[0].text), [word for word in words if word not in places]
            if action is None or len({word.text for word in places}) > 1:
                return []
            is_anothers = any(each.gist == [word.text for word in rest] for each in self.choices.values())
            is_own = self.choices[action].gist == [word.text for word in rest]
            return [action] if is_own or (self._accounts_for(rest, self.choices[action]) and not is_anothers) else []
        named = [action for action, choice in self.choices.items() if self._names(words, choice)]
        whole = [action for action in named if set(self.choices[action].gist) <= set(texts)]
        return whole if len(whole) == 1 else named  # "sell Dracula" is whole, where "sell Son of Dracula" is not

    def allows(self, text: str, action: int) -> bool:
        """Whether the text holds nothing but harmless words, and those of this action's choice."""
        choice = self.choices[action]
        return vocabulary(text) <= _HARMLESS | _VAGUE_VERBS | {choice.place, *choice.texts}

    def _as_digits(self, word: Word) -> Word:
        is_numeral = word.text in _NUMERALS and word.text not in self.words
        is_clear = is_numeral and (_NUMERALS[word.text] not in self.words or word.before in _BEFORE_A_PLACE)
        return word._replace(text=_NUMERALS[word.text]) if is_clear else word

    def _places(self, words: list[Word]) -> list[Word]:
        """The numbers that can only be places in the list: as in "option 3", "3. pass" or "I choose 3"."""
        telling = [word for word in words if word.text not in self._harmless | self._vague]
        places = []
        for word in words:
            if word.text in self._at_place:
                is_first = word is words[0] or (word is telling[0] and not word.before)
                used = self._gist_words if len(telling) == 1 else self.words
                is_alone = not word.before or word.before in _HARMLESS | self._vague
                if is_first or (is_alone and word.text not in used):
                    places.append(word)
            if word.is_number and word.before in _BEFORE_A_PLACE:
                places.append(word)
        return places

    def _accounts_for(self, words: list[Word], choice: Choice) -> bool:
        own = [word.text for word in words if choice.has(word)]
        others = [word for word in words if not choice.has(word)]
        if any(word.before == "not" or word.text not in self._harmless | self._vague for word in others):
            return False
        if "not" in choice.texts and set(own) - _HARMLESS:
            return own.count("not") == choice.texts.count("not") == sum(word.before == "not" for word in words)
        return True

    def _names(self, words: list[Word], choice: Choice) -> bool:
        """Whether the words name the choice without its place in the list."""
        if not self._accounts_for(words, choice):
            return False
        own = {word.text for word in words if choice.has(word)}
        small_numbers = {text for text in own if text.isdecimal() and int(text) <= MAX_ACTIONS}
        if small_numbers and own - self._harmless - small_numbers <= self.verbs:
            return set(choice.gist) == own  # in "Aim: 20", the number may be a place too
        aside = set(choice.texts) - set(choice.gist)
        if own & aside and not aside <= own and own.isdisjoint(set(choice.gist[1:]) - _HARMLESS):
            return False  # a film's name does not name the "star of" it
        if choice.verb in own:
            return True
        has_vague_verb = any(word.text in self._vague and not choice.has(word) for word in words)
        return bool(own - self._harmless - self._vague) and choice.verb not in _CONTRARY_VERBS and not has_vague_verb
