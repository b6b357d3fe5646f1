# Niu et al., figure 5: MobileNetV3 under five optimisers, all at the paper's one rate. It trains 50 epochs.
recipe: mobilenet.yaml
model:
  {learning_rate: 0.0001, schedule: constant, label_smoothing: 0, head_first: false, frozen: 0, frozen_statistics: false}
data: {preset: plantvillage-17, val: 0.1, test: 0.1, train_scale: 1}
rows:
  - {name: RAdam, published: 95.35, model: {optimizer: radam}}
  - {name: Adam, published: 93.3, model: {optimizer: adam}}
  - {name: RMSProp, published: 92.4, model: {optimizer: rmsprop}}
  - {name: SGD, published: 89, model: {optimizer: sgd}}
  - {name: Adagrad, published: 82.1, model: {optimizer: adagrad}}
