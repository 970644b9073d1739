"""The task that gets a public data set."""

import luigi

from udfs.datasets.download import download, location


class Download(luigi.Task):  # type: ignore[misc]
    """Gets a public data set into the user's cache folder, or $HOMONYMLAB_DATA."""

    dataset = luigi.Parameter(description="a name from conf/datasets.toml")
    progress = (0, 0)  # the parts done, and the parts in all

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(str(location(self.dataset)))

    def run(self) -> None:
        download(self.dataset, lambda done, total: setattr(self, "progress", (done, total)))
