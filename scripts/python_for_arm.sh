#!/usr/bin/env bash
# Builds FOLDER/python, which runs Python for 64-bit Arm Linux under qemu. Usage: FOLDER PACKAGE...
# It needs Debian 12 with qemu-user-static, and writes only inside FOLDER.
set -euo pipefail
mkdir -p "$1"/{lists/partial,archives/partial,root}
folder=$(realpath "$1")
shift

touch "$folder/status"
cat > "$folder/apt.conf" <<END
APT { Architecture "arm64"; Architectures { "arm64"; }; Sandbox::User "root"; };
Dir { Cache "$folder"; State::Lists "$folder/lists"; State::status "$folder/status"; };
END
apt-get -qq -c "$folder/apt.conf" update
apt-get -qq -c "$folder/apt.conf" install --download-only --no-install-recommends python3.11 libstdc++6
find "$folder/archives" -name '*.deb' -exec dpkg-deb --extract {} "$folder/root" \;
# Absolute links would lead out of the tree, to this machine's own libraries.
find "$folder/root" -type l -lname '/*' -printf "$folder/root%l\0%p\0" | xargs -0 -n 2 ln -sfn
python3 -m pip install --quiet --upgrade --no-compile --only-binary :all: --python-version 3.11 \
    --platform=manylinux{2014,_2_27,_2_28}_aarch64 --target "$folder/packages" "$@"

cat > "$folder/python" <<END
#!/usr/bin/env bash
export PYTHONHOME="$folder/root/usr" PYTHONPATH="$folder/packages:\$PWD" QEMU_CPU=neoverse-n1
export NUMBA_CACHE_DIR="$folder/cache" MPLCONFIGDIR="$folder/cache" OPENBLAS_NUM_THREADS=1
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec qemu-aarch64-static -L "$folder/root" "$folder/root/usr/bin/python3.11" "\$@"
END
chmod +x "$folder/python"
