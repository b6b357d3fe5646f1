# For `run`: the whole chain of Man et al. 2023. Lesions are cut out, rotated and translated, given to IAR-GAN,
# and classified by DDCNN. The network segmenter stands in for GrabCut + SVM, so that exports take raw photos.
segment:
  method: net
  train_on: lesion
augment:
  gan: iar
  first: rt
model:
  backbone: ddcnn
  pretrained: false
  learning_rate: 0.001
  dropout: 0.1
data:
  image_size: 96
  batch_size: 16
  augment: [rotate-translate, turn]
trainer:
  max_epochs: 20
