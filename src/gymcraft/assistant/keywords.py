"""The words that the assistant obeys itself, with no model."""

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


def keyword_of(text: str) -> str:
    """In English, if the text is that word alone. Else nothing."""
    return _KEYWORDS.get(text.strip().strip("/.!。！").lower(), "")
