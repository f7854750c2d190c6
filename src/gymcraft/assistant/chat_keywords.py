"""The keywords that the assistant handles itself, without the model."""

_SPELLINGS = {
    "stop": ("停止", "停"),
    "undo": ("撤销", "撤回"),
    "new": ("新对话",),
    "tokens": ("用量",),
    "help": ("帮助",),
    "yes": ("approve", "同意"),
    "always": ("总是",),
    "no": ("deny", "拒绝"),
}
_KEYWORDS = {spelling: word for word, others in _SPELLINGS.items() for spelling in (word, *others)}


def spellings_of(*keywords: str) -> list[str]:
    return [spelling for spelling, word in _KEYWORDS.items() if word in keywords]


def keyword_of(text: str) -> str:
    """The English keyword if the text is one keyword alone, otherwise ""."""
    return _KEYWORDS.get(text.strip().strip("/.!。！").lower(), "")
