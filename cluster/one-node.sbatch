#!/usr/bin/env bash
# One node, with Spark embedded. From the repository, after `make setup fetch` on a node with a network:
#
#   sbatch cluster/one-node.sbatch RunStudy --sims 100 --corpus openstax --out /scratch/$USER/results
#
# Spark takes its cores and its heap from the allocation. Allow up to 4 GB a core for a large corpus.
# A job that runs out of time resumes when it is submitted again.
#SBATCH --job-name=homonymlab
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=02:00:00

set -euo pipefail
exec "${VENV:-.venv}/bin/luigi" --module pipeline "$@"
