#!/usr/bin/env bash
# Train a bundled model and put it in the package: recipes/build.sh NAME DATA
# headline-en goes before headline-zh, which takes the case of Latin words from it.
set -euo pipefail
name=$1 data=$2
root=$(cd "$(dirname "$0")/.." && pwd)
run=$root/runs/$name
case $name in
    headline-en) set -- guided headlines 9000 2 "0 35840 --caution 0.022" \
        "35840 66560 --caution 0.03 --beta 0.12 --long 14 --share 0.5" ;;
    headline-zh) set -- guided headlines 9600 2 "0 22528 --caution 0.03" \
        "22528 43008 --caution 0.04 --beta 0.12 --long 26 --share 0.25" ;;
    summary-en) set -- extractive scorers 600 1 ;;
    summary-zh) set -- extractive scorers 2200 1 ;;
    keywords-en) set -- ranker scorers 1200 1 ;;
    keywords-zh) set -- ranker scorers 900 1 ;;
    *) echo "$name is not a bundled model" >&2; exit 2 ;;
esac
architecture=$1 mix=$2 steps=$3 threads=$4 train=$run-data/train.jsonl

python "$root/recipes/mix_$mix.py" "$name" "$data" "$run-data"
keygist train "$architecture" --train "$train" --dev "$run-data/dev.jsonl" \
    --config "$root/recipes/$name.toml" --steps "$steps" --threads "$threads" --out "$run" --overwrite
for round in "${@:5}"; do # of preference tuning
    read -ra words <<< "$round" # the first row, the last, and tune.py's options
    python "$root/recipes/preferences/sample.py" "$run" "$train" "${words[@]:0:2}" > "$run.jsonl"
    python "$root/recipes/preferences/tune.py" "$run" "$train" "$run.jsonl" "$run" "${words[@]:2}"
done
# The card, README.md, is not generated, so it stays.
mkdir -p "$root/src/keygist/bundled/$name"
cp "$run"/*.{json,safetensors,onnx} "$root/src/keygist/bundled/$name/"
