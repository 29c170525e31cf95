#!/bin/sh
# The edges or calls of Kotlin source as its compiler resolves them, for benchmarks/edges.py and benchmarks/calls.py.
# Nothing in the checkout is built.
#
#     [JARS=a.jar:b.jar] benchmarks/kotlin_truth/make.sh KIND KOTLIN_HOME CHECKOUT FOLDER... | gzip > TRUTH/NAME.KIND.tsv.gz
#
# KIND is `edges` or `calls`. KOTLIN_HOME holds lib/kotlin-compiler.jar (2.3). JARS are libraries that the source uses;
# without them, calls on their types stay unresolved and are missing from the truth. A FOLDER must hold no `.kts` script.
set -eu
kind=$1
home=$2
case $kind in
edges | calls) ;;
*) echo "The first argument must be edges or calls, not $kind." >&2; exit 2 ;;
esac
checkout=$(cd "$3" && pwd -P)
shift 3
version=$(unzip -p "$home/lib/kotlin-compiler.jar" META-INF/compiler.version)
echo "# commit $(git -C "$checkout" rev-parse HEAD); kotlinc $version on $*; written names only"
java -cp "$home/lib/kotlin-compiler.jar" "$(dirname "$0")/KotlinTruth.java" \
    "$kind" "$checkout" "$home/lib/kotlin-stdlib.jar${JARS:+:$JARS}" "$@"
