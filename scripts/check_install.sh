#!/usr/bin/env bash
# Install the last commit from a wheel and from its git URL, without extras, and use it elsewhere.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 755 .
python3 -m venv env
export PATH="$scratch/env/bin:$PATH" PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

use() {
    pdgame --version
    pdgame example prisoners > prisoners.yaml && pdgame solve prisoners.yaml | grep "Nash limit"
    pdgame example toll | pdgame steer - --plot toll.png > /dev/null
    pdgame report prisoners.yaml -o prisoners.html
    test -f env/lib/python*/site-packages/pdgame/py.typed
}

echo "From the git URL"
pip install "git+file://$project"
use
pip uninstall --yes pdgame

echo "From a wheel"
git clone --quiet "$project" clone
pip wheel --no-deps ./clone
pip install pdgame-*.whl
use

echo "Compiled, with a read-only install and no home folder"
chmod -R a-w env
reader=()
if [ "$(id -u)" = 0 ]; then  # Root ignores permissions, unless it gives that power up.
    reader=(setpriv --bounding-set=-dac_override,-dac_read_search)
fi
! "${reader[@]}" touch env/written 2> /dev/null || { echo "The install is writable." >&2; exit 1; }
"${reader[@]}" env -u XDG_CACHE_HOME -u PDGAME_CACHE HOME="$scratch/env" PDGAME_COMPILE=always \
    pdgame solve prisoners.yaml | grep "Nash limit"
