"""Files as people really have them, read into named columns."""

from vlmetrics.data.file import File
from vlmetrics.data.files.table import FileTable, open_table

__all__ = ["File", "FileTable", "open_table"]
