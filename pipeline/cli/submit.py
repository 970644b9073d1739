"""The script that spark-submit runs: `spark-submit ... submit.py RunStudy --sims 100`."""

import sys

from luigi.cmdline import luigi_run

if __name__ == "__main__":
    sys.argv[1:1] = ["--module", "pipeline"]
    luigi_run(sys.argv[1:])
