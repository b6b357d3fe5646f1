#!/usr/bin/env bash
# Every figure in docs/results/papers.md. Each name is one run or one table, and gets a folder of that name here.
#
#   bash examples/benchmarks/papers/papers.sh FULL_PLANTVILLAGE ../shared/data NAME...
set -euo pipefail
full=$1 shared=$2
shift 2

headline() { # PRESET VAL TEST [OPTIONS]
    test -d "$name-split" || python "$(dirname "$0")/paper_split.py" "$full" "$1" "$2" "$3" "$name-split"
    cropguard fit --config "$name.yaml" --data.root "$name-split" --output "$name" --resume "${@:4}"
    cropguard test --model "$name" --output "$name/test"
}

table() { # DATA PIXELS EPOCHS [OPTIONS]
    cropguard compare --config "${config:-$name}.yaml" --data.root "$shared/$1" --data.val 0.1 --data.test 0.3 \
        --data.image_size "$2" --trainer.max_epochs "$3" --trainer.check_val_every_n_epoch "$3" \
        --score_on test --output "$name" --resume "${@:4}"
}

for name; do
    case $name in
    plantvillage) headline plantvillage 0.05 0 ;;
    mobilenet) headline plantvillage-17 0.05 0.1 --data.image_size 224 --data.train_scale 0.715 \
        --model.frozen 0 --trainer.max_epochs 14 --trainer.precision bf16-mixed ;;
    tomato) headline tomato 0.3 0.1 --trainer.check_val_every_n_epoch 2 ;;
    maize) headline maize 0.1 0.2 --data.image_size 224 --data.train_scale 0.715 --model.frozen 0.2 \
        --model.learning_rate 0.0003 --trainer.max_epochs 12 --trainer.precision bf16-mixed ;;
    cpdm) headline plantvillage 0.03 0.2 --data.image_size 32 --data.batch_size 64 --model.learning_rate 0.002 ;;
    ddcnn) config=ddcnn-models table cucumber 96 20 --rows '[DDCNN, Inception-V3]' ;;
    ddcnn-models) table cucumber 80 3 ;;
    cpdm-models) table plantvillage 32 3 --data.preset tomato ;;
    maize-models | maize-training) table plantvillage 64 3 --data.train_scale 1 ;;
    mobilenet-optimisers) table plantvillage 96 3 ;;
    mobilenet-models) table plantvillage 64 2 ;;
    tomato-models | tomato-crops) table plantvillage 64 3 ;;
    *) echo "There is no run called $name." && exit 2 ;;
    esac
done
