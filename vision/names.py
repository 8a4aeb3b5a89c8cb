"""When two names are the same object's."""

import unicodedata


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, or in how their accents are encoded."""
    return unicodedata.normalize("NFC", name.strip().casefold())
