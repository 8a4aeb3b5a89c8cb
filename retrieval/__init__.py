"""An index of photos by the objects in them, and queries such as `bolt=1 & washer=0`."""

from retrieval.database import IndexFileError
from retrieval.index import Index
from retrieval.language import QueryError
from retrieval.matches import Matches, Photo
from retrieval.pool import ProcessPool
from retrieval.updating import Update

__all__ = ["Index", "IndexFileError", "Matches", "Photo", "ProcessPool", "QueryError", "Update"]
