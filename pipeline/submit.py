"""The script that spark-submit runs: `spark-submit ... submit.py RunStudy --sims 100`."""

import sys

from luigi.cmdline import luigi_run

if __name__ == "__main__":
    luigi_run(["--module", "pipeline", *sys.argv[1:]])
