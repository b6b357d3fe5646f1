# Trains the packaged segmenter on the folder that segmenter_data.py builds.
task: segmentation
model:
  start: imagenet
  learning_rate: 0.0015
data:
  root: segmenter-data
  shares: {field: 0.6, coffee: 0.22, healthy: 0.11, outlines: 0.07}
  crop: 256
  crops_per_epoch: 1600
trainer:
  max_epochs: 28
  check_val_every_n_epoch: 2
