#!/bin/sh
# The edges of Kotlin source as its compiler resolves them, for benchmarks/edges.py. Nothing in the checkout is built.
#
#     [JARS=a.jar:b.jar] benchmarks/kotlin_truth/make.sh KOTLIN_HOME CHECKOUT FOLDER... | gzip > TRUTH/NAME.edges.tsv.gz
#
# KOTLIN_HOME holds lib/kotlin-compiler.jar (2.3). JARS are libraries that the source uses; without them, calls on their
# types stay unresolved and are missing from the truth. A FOLDER must hold no `.kts` script.
set -eu
home=$1
checkout=$(cd "$2" && pwd -P)
shift 2
version=$(unzip -p "$home/lib/kotlin-compiler.jar" META-INF/compiler.version)
echo "# commit $(git -C "$checkout" rev-parse HEAD); kotlinc $version on $*; written names only"
java -cp "$home/lib/kotlin-compiler.jar" "$(dirname "$0")/KotlinTruth.java" \
    "$checkout" "$home/lib/kotlin-stdlib.jar${JARS:+:$JARS}" "$@"
