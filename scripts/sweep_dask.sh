#!/bin/sh
# A parameter grid on Dask, as CSV on standard output. Needs: pip install ".[cluster]"
# Usage: scripts/sweep_dask.sh [ADDRESS]
# Without an address, it starts a scheduler and two workers that only this machine can reach.
set -eu
address=${1:-}

if [ -z "$address" ]; then
    address=tcp://127.0.0.1:${PORT:-8786}
    private="--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    export DASK_LOGGING__DISTRIBUTED=error
    dask scheduler $private --port "${PORT:-8786}" &
    scheduler=$!
    dask worker "$address" $private --nworkers 2 --nthreads 1 &
    workers=$!
    trap 'kill $workers; wait $workers || true; kill $scheduler; wait' EXIT
    trap 'exit 130' INT TERM
fi

# Only this command reads the game, so the workers need no shared files.
pdgame example volunteers |
    pdgame sweep - --beta 0..5 --set n=2,5,10,20 --set cost=0.1,0.2,0.4 --scheduler "$address"
