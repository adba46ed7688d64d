# Runs the binary where install scripts are turned off. It has no `#!` line, since package managers would
# then go on starting this file through a shell after it has been replaced by the binary.
own=$(dirname "$(realpath "$0")")
for binary in "$own"/../node_modules/opcore-*/bin/opcore "$own"/../../opcore-*/bin/opcore; do
  if [ -x "$binary" ]; then
    exec "$binary" "$@"
  fi
done
echo "opcore's package for this platform is missing. Install with optional dependencies, or build it with Cargo." >&2
exit 1
