#!/usr/bin/env bash
# Builds FOLDER/python, which runs Python for Windows under wine. Usage: FOLDER PACKAGE...
# It needs wine and micromamba, and writes only inside FOLDER.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
shift

MAMBA_ROOT_PREFIX="$folder/mamba" CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --no-pyc \
    --prefix "$folder/env" --platform win-64 --channel conda-forge python=3.12
rm -f "$folder/env/DLLs/_wmi.pyd"  # wine 8 lacks a function that it calls
# pip reads environment markers as Linux's, so the two packages that only Windows needs are named.
python3 -m pip install --quiet --upgrade --no-compile --only-binary :all: --platform win_amd64 \
    --python-version 3.12 --target "$folder/env/Lib/site-packages" colorama tzdata "$@"

# "ucrtbase=n" picks Microsoft's C library over wine's, so that log and pow are those of Windows.
cat > "$folder/python" <<END
#!/usr/bin/env bash
set -o pipefail
export WINEPREFIX="$folder/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase=n,b"
export WINEPATH="Z:$folder/env;Z:$folder/env/Library/bin" PYTHONPATH="Z:\$PWD"
export NUMBA_CACHE_DIR="Z:$folder/cache" MPLCONFIGDIR="Z:$folder/cache" MPLBACKEND=Agg
wine "$folder/env/python.exe" "\$@" < /dev/null 2>&1 | cat  # wine's streams must be pipes
END
WINEPREFIX="$folder/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml=" wine winecfg -v win10
chmod +x "$folder/python"
