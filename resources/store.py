import dagster as dg

from citegraph.core.errors import CitegraphError
from citegraph.resources.discretion import ConfigError
from citegraph.store import DataFolder, Store


class StoreResource(dg.ConfigurableResource[Store]):
    """The data folder, with its citegraph.toml."""

    data_dir: str | None = None
    """By default $CITEGRAPH_DATA, else ./data."""

    def folder(self) -> DataFolder:
        return DataFolder.locate(self.data_dir)

    def open(self) -> Store:
        try:
            return Store(self.data_dir)
        except CitegraphError as error:
            raise ConfigError(str(error)) from None
