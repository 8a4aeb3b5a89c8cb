"""The compiled loops of the outline method."""

import logging
from pathlib import Path

from pixlog_jit import Entries

entry = Entries(
    Path(__file__).parent,
    "the recognizer",
    logging.getLogger("vision"),
    fastmath=True,
).entry
