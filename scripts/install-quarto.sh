#!/usr/bin/env bash
# Writes .venv/bin/quarto: a wrapper that runs Quarto with this environment's Python.
set -euo pipefail

version=1.9.38
root=$(cd "$(dirname "$0")/.." && pwd)
prefix="$root/.tools/quarto"
wrapper="$root/.venv/bin/quarto"

rm -f "$wrapper"
hash -r

new_enough() {
  local found
  found=$("$1" --version 2>/dev/null) &&
    [ "$(printf '%s\n' "$version" "$found" | sort -V | head -n 1)" = "$version" ]
}

if quarto=$(command -v quarto) && new_enough "$quarto"; then
  launch=("$quarto")
elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
  if [ ! -x "$prefix/bin/quarto" ] || ! ls "$prefix/conda-meta/quarto-$version-"* >/dev/null 2>&1; then
    echo "Installing Quarto $version from conda-forge."
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "quarto=$version"
  fi
  # conda-forge's Quarto finds its tools only in an activated environment.
  launch=("$conda" run --prefix "$prefix" quarto)
else
  echo "Installing Quarto $version from its makers' Python package."
  "$root/.venv/bin/python" -m venv "$prefix"
  "$prefix/bin/python" -m pip install --quiet "quarto-cli==$version" || {
    echo "Could not install Quarto. Install $version or newer from quarto.org, and run make again." >&2
    exit 1
  }
  launch=("$prefix/bin/quarto")
fi

{
  echo '#!/usr/bin/env bash'
  printf 'export QUARTO_PYTHON=%q\n' "$root/.venv/bin/python"
  printf 'export PATH=%q:"$PATH"\n' "$root/.venv/bin"
  printf 'exec'
  printf ' %q' "${launch[@]}"
  echo ' "$@"'
} >"$wrapper"
chmod +x "$wrapper"
