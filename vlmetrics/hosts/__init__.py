"""Tools that supply a chart's rows, one file each.

Each class exported here is also `--host NAME`, in lower case, and its fields are flags.
"""

from vlmetrics.hosts.databricks import Databricks
from vlmetrics.hosts.deneb import Deneb
from vlmetrics.hosts.dvc import Dvc
from vlmetrics.hosts.kibana import Kibana
from vlmetrics.hosts.opensearch import OpenSearch
from vlmetrics.hosts.wandb import Wandb

__all__ = ["Databricks", "Deneb", "Dvc", "Kibana", "OpenSearch", "Wandb"]
