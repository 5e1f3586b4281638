# What the scripts in this folder share. They run from the checkout, and stop at the first failure.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# uv compiles nothing, so Python must keep the bytecode of what it imports. Or else each process
# that a test starts would compile it all again.
unset PYTHONDONTWRITEBYTECODE

# install_into VENV ARGUMENTS: makes the environment anew, and installs with uv, as pip takes minutes.
install_into() {
  python3 -m venv --clear "$1"
  "$1/bin/pip" install -q uv
  "$1/bin/uv" pip install -q --python "$1" "${@:2}"
}

# A folder outside the checkout, for as long as the script runs.
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
