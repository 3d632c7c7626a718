#!/bin/sh
# A parameter grid and a folder of games, on this machine's cores.
# Usage: scripts/sweep_local.sh [FOLDER] [JOBS]
set -eu
folder=${1:-sweeps}
jobs=${2:-2}
mkdir -p "$folder/games"
for name in prisoners stag_hunt chicken rock_paper_scissors volunteers; do
    pdgame example "$name" > "$folder/games/$name.yaml"
done

# One game at twelve settings: a row for each setting and each of eleven values of beta.
pdgame sweep "$folder/games/volunteers.yaml" --beta 0..5 \
    --set n=2,5,10,20 --set cost=0.1,0.2,0.4 --jobs "$jobs" -o "$folder/volunteers.csv"

# Games of different shapes need a row for each action. Without --beta, rows are Nash limits.
pdgame sweep "$folder"/games/*.yaml --long --jobs "$jobs" -o "$folder/limits.csv"

wc -l "$folder/volunteers.csv" "$folder/limits.csv"
