# Usage: sh build_layer.sh install|pack FOLDER [postgres] [redis]
# It runs as root in a container that is then thrown away. `install` prints the version of the
# distribution's Python, and `pack` prints an archive of FOLDER, which needs only the C library.
set -eu
step=$1 layer=$2 stores=" $* "
export PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive
exec 3>&1 >&2
wants() { case $stores in *" $1 "*) ;; *) return 1 ;; esac; }

if [ "$step" = install ]; then
  set -- python3 gcc patchelf
  if wants postgres; then set -- "$@" postgresql tzdata; fi
  if command -v apt-get; then
    if wants redis; then set -- "$@" redis-server; fi
    # This keeps a package from starting its server.
    printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d
    apt-get update -qq
    apt-get install -qq --no-install-recommends libc6-dev "$@" >/dev/null
  else
    if wants redis; then set -- "$@" redis; fi
    if wants postgres; then set -- "$@" postgresql-contrib; fi
    apk add --quiet --no-cache musl-dev "$@"
  fi
  exec python3 -I -c 'import platform, sys
if sys.version_info < (3, 10):
    sys.exit("The distribution of this image is too old: it has no Python 3.10 or later")
print(platform.python_version())' >&3
fi

copy_from_usr() {
  tar -cf - --exclude=site-packages --exclude='config-3*' --exclude='llvmjit*' --exclude=bitcode \
    "$@" | tar -xf - -C "$layer"
}
cd /usr
mkdir -p "$layer/bin" "$layer/shared"
cp bin/python3 "$layer/bin"
copy_from_usr "lib/$(basename "$(readlink -f bin/python3)")"
if wants redis; then cp bin/redis-server bin/redis-cli "$layer/bin"; fi
if wants postgres; then
  copy_from_usr lib*/postgresql* share/postgresql*
  programs=$(dirname "$(find "$layer" -type f -name initdb | sort | tail -n 1)")
  ln -s "$programs/initdb" "$programs/psql" "$layer/bin"
  # The image may have no time zones. Their path is compiled in, so ours has the same length.
  cp -R share/zoneinfo "$layer/z"
  LC_ALL=C sed -i "s|/usr/share/zoneinfo|$layer/z|g" "$programs/initdb" "$programs/postgres"
fi

# Each program finds its libraries by a path of its own, since a variable would reach the app too.
cd "$layer"
executables=$(find bin ${programs:-} -type f)
for file in $executables $(find . -type f -name '*.so'); do ldd "$file" 2>/dev/null || true; done |
  sed -n 's|.* => \(/[^ ]*\) .*|\1|p' | sort -u |
  grep -vE "^$layer/|/(ld-[^/]*|lib(c|m|dl|rt|util|pthread|resolv)\.so[^/]*)$" |
  xargs -I LIBRARY cp -f LIBRARY shared
for file in $executables; do patchelf --force-rpath --set-rpath "$layer/shared" "$file"; done

site=$(bin/python3 -I -c 'import site; print(site.getsitepackages()[0])')
mkdir -p "$site"
printf '%s\n' "$layer/packages" "$layer/harness" >"$site/layer.pth"
bin/python3 -I -m compileall -q packages || true
XDG_CACHE_HOME=$layer/lib bin/python3 -I -c 'import pathlib
from arcade_harness.processes.preload import place_library
place_library(pathlib.Path("/tmp/clock.so"))'
rm -r harness
chmod -R a+rX .
tar -cf - -C / "${layer#/}" >&3
