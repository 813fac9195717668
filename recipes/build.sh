#!/usr/bin/env bash
# Train a bundled model and put it in the package: recipes/build.sh NAME DATA
# headline-en goes before headline-zh, which takes the case of Latin words from it.
set -euo pipefail
name=$1 data=$2
root=$(cd "$(dirname "$0")/.." && pwd)
run=$root/runs/$name
case $name in
    headline-en) set -- guided headlines 9000 2 ;;
    headline-zh) set -- guided headlines 9600 2 ;;
    summary-en) set -- extractive scorers 600 1 ;;
    summary-zh) set -- extractive scorers 2200 1 ;;
    keywords-en) set -- ranker scorers 1200 1 ;;
    keywords-zh) set -- ranker scorers 900 1 ;;
    *) echo "$name is not a bundled model" >&2; exit 2 ;;
esac
architecture=$1 mix=$2 steps=$3 threads=$4

python "$root/recipes/mix_$mix.py" "$name" "$data" "$run-data"
keygist train "$architecture" --train "$run-data/train.jsonl" --dev "$run-data/dev.jsonl" \
    --config "$root/recipes/$name.toml" --steps "$steps" --threads "$threads" --out "$run" --overwrite
# The card, README.md, is not generated, so it stays.
mkdir -p "$root/src/keygist/bundled/$name"
cp "$run"/*.{json,safetensors,onnx} "$root/src/keygist/bundled/$name/"
