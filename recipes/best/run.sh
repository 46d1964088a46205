#!/usr/bin/env bash
# Trains the joint recipe. Run it again to go on from its last checkpoint.
#     recipes/best/run.sh DATA FOLDER de|fr [SETTING=VALUE ...]
# DATA holds multi30k/ and features/. The model is FOLDER/long-de or FOLDER/long-fr.
set -euo pipefail
recipes=$(dirname "$0") data=$1 out=$2 target=$3
settings=("${@:4}")
stages=(joint-all "focus-$target" "light-$target" "long-$target")
mkdir -p "$out"

prepare() {
    ugmmt prepare "$data/multi30k" --source en "${@:2}" \
        --features "$data/features/siglip2.npy" --feature-names "$data/features/names.txt" \
        --encoder google/siglip2-base-patch16-224 --out "$out/data-$1"
}

# Only the last finished stage is needed, so one that was trained elsewhere will do.
parent=first waiting=("${stages[@]}")
for number in "${!stages[@]}"; do
    if [ -d "$out/${stages[number]}/model" ]; then
        parent=${stages[number]} waiting=("${stages[@]:number+1}")
    fi
done
if [ "$parent" = first ] && [ ! -d "$out/first" ]; then
    mkdir -p "$out/first.part"
    git archive 07c5131:src/ugmmt/bundled/en-de | tar -x -C "$out/first.part"
    mv "$out/first.part" "$out/first"
fi

for stage in "${waiting[@]}"; do
    if [ "$stage" = joint-all ]; then
        prepare all --target de --also fr --vocabulary 6000
    else
        prepare "$target" --target "$target" --subwords-of "$out/$parent"
    fi
    ugmmt train "$out/data-${stage#*-}" --out "$out/$stage" --preset best \
        --config "$recipes/${stage%-*}.toml" --set start_from="$out/$parent" "${settings[@]/#/--set=}"
    parent=$stage
done
