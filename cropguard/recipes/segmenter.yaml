# Fine-tunes the packaged segmenter on your masks. `cropguard segment --model RUN_FOLDER` then uses it.
task: segmentation
model:
  start: packaged
  learning_rate: 0.0003
trainer:
  max_epochs: 10
