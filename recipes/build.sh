#!/usr/bin/env bash
# Train a bundled headline model and put it in the package: recipes/build.sh en|zh DATA
# English goes first, since the Chinese model takes the case of Latin words from it.
set -euo pipefail
language=$1 data=$2
root=$(cd "$(dirname "$0")/.." && pwd)
name=headline-$language
run=$root/runs/$name
case $language in en) steps=9000 ;; zh) steps=9600 ;; esac

python "$root/recipes/mix.py" "$language" "$data" "$run-data"
keygist train guided --train "$run-data/train.jsonl" --dev "$run-data/dev.jsonl" \
    --config "$root/recipes/$name.toml" --steps "$steps" --threads 2 --out "$run"
# The card, README.md, is not generated, so it stays.
cp "$run"/{config.json,vocabulary.json,weights.safetensors,encoder.onnx,step.onnx} \
    "$root/src/keygist/bundled/$name/"
