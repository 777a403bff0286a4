#!/bin/sh
# Builds and runs an outside program in each way that the library offers. Usage: check.sh FOLDER
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
mkdir -p "$1"
cd "$1"
rm -rf library prefix installed vendored

consume() {
    cmake -S "$root/cpp/tests/consumer" -B "$1" -G Ninja --log-level=WARNING "$2"
    cmake --build "$1"
    "$1/consumer"
}

cmake -S "$root" -B library -G Ninja --log-level=WARNING
cmake --install library --prefix prefix >/dev/null
consume installed -DCMAKE_PREFIX_PATH="$PWD/prefix"
consume vendored -DPYDR_SOURCE="$root"
g++ -std=c++17 -I "$root/cpp/include" "$root/cpp/examples/classifier.cpp" -o plain
./plain
