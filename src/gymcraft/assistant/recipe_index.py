"""Opens the recipe index for a job's server."""

from gymcraft.assistant.job import Job
from gymcraft.remote.folder import sources
from gymcraft.rules.catalog import Catalog, open_catalog


def catalog_of(job: Job) -> Catalog:
    """The files are worth reading even where the server's version is unknown."""
    files = sources.sources_of(job.game, job.game.dialect_if_known, job.settings.recipes.assets)
    return open_catalog(files, job.folder / "recipes")
