# The most accurate recipe for field photos: DINOv2, frozen, read by attention. Too large for a phone, but
# `--model.teacher` passes some of what it knows to a network that is not.
model:
  backbone: attentive
  head_first: false
  dropout: 0.3
data:
  image_size: 224
  min_epoch_size: 3000
trainer:
  max_epochs: 4
