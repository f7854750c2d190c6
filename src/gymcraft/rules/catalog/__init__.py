"""The recipe catalog: an index of the items, recipes, tags and structures in a server's jars and packs."""

from gymcraft.rules.catalog.cache import open_catalog
from gymcraft.rules.catalog.catalog import Catalog
from gymcraft.rules.catalog.model import CatalogSource, RecipeFile

__all__ = ["Catalog", "CatalogSource", "RecipeFile", "open_catalog"]
