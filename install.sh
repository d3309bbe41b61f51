#!/bin/sh
# Installs kospace into .venv, with the Python of .python-version and the versions of constraints.txt.
# Usage: ./install.sh [EXTRA...]    for example: ./install.sh train serve
set -eu
cd "$(dirname "$0")"
root=$PWD

extras=$(sed -n '/^\[options.extras_require\]/,/^$/s/ =$//p' setup.cfg)
for extra; do
    if ! echo "$extras" | grep -qxF -- "$extra"; then
        choices=$(echo $extras | sed 's/ /, /g')
        echo "install.sh: EXTRA must be one of $choices; received '$extra'" >&2
        exit 2
    fi
done

if ! { .uv/bin/python -m pip --version && .uv/bin/uv --version; } > /dev/null 2>&1; then
    # In the checkout, a version manager's python3 would obey .python-version, and fail without 3.14.
    (cd / && python3 -m venv --clear "$root/.uv")
fi
.uv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv

version=$(cat .python-version)
case $(.venv/bin/python --version 2> /dev/null) in
    "Python $version".*) ;;
    *)
        if [ -e .venv ] || [ -L .venv ]; then
            backup=$(mktemp -d .venv.old.XXXXXX)
            mv .venv "$backup"
            echo "Moved .venv, which does not run Python $version, into $backup" >&2
        fi
        echo "Creating .venv with Python $version" >&2
        if ! .uv/bin/uv venv --quiet --relocatable --python "$version" .venv; then
            echo "install.sh: could not find or download Python $version; see docs/installation.md" >&2
            exit 1
        fi
        ;;
esac

echo "Installing kospace into .venv" >&2
.uv/bin/uv pip install --quiet --python .venv --compile-bytecode \
    --constraints constraints.txt --build-constraints constraints.txt \
    pip --editable ".[$(IFS=, && echo "$*")]"
