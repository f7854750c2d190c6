"""An index of the items, recipes, tags and structures in a server's jars and data packs. It is private."""

from gymcraft.rules.catalog.cache import open_catalog
from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.model import Entry, Source

__all__ = ["Catalog", "Entry", "Source", "open_catalog"]
