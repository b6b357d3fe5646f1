# What `fit` uses when it is given no recipe: a phone-sized network, fine-tuned in minutes on a CPU.
model:
  backbone: mobilenetv3_large_100.ra_in1k
  learning_rate: 0.001
data:
  image_size: 224
trainer:
  max_epochs: 12
