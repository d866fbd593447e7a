"""Reading a table, and seeing what was read."""

from yieldminer_workers.tables import reading
from yieldminer_workers.tables.profile import TableProfile, profile_table
from yieldminer_workers.tables.reading import ReadOptions
from yieldminer_workers.tables.table import Table
from yieldminer_workers.views.profile import show_profile
from yieldminer_workers.workflow.node import Context, Resource, Settings, node


class ReadSettings(Settings):
    source: Resource
    """A file, a folder or pattern of files, or a database."""
    options: ReadOptions = ReadOptions()
    """Settles what the reader would otherwise work out."""


@node("Read table", "Data", reach="reads")
def read_table(settings: ReadSettings, context: Context) -> Table:
    """Reads CSV, TSV, Excel, Parquet or JSON Lines, also compressed or as a folder of files, or a database table."""
    return reading.read_table(context.locate(settings.source), settings.options)


@node("Profile", "Explore", view=show_profile)
def profile(table: Table) -> TableProfile:
    """Shows each column's type, role, gaps and range, and what was guessed while reading."""
    return profile_table(table)
