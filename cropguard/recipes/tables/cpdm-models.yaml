# Deng et al. 2024, tables 3 and 4, on PlantVillage. The paper trains 20 epochs at 256 px.
# It does not say whether its baselines were pretrained; all rows here are from scratch.
recipe: cpdm.yaml
data: {val: 0.1, test: 0.2}
rows:
  - name: CPDM
  - name: CPDM, paper's settings
    published: 99.06
    model:
      <<: &sgd {optimizer: sgd, learning_rate: 0.001, weight_decay: 0, schedule: constant, warmup: 0, label_smoothing: 0}
      backbone_args: {tuned_start: false}
    data: &paper {batch_size: 8, augment: [flip]}
  - {name: ResNet-18, published: 98.86, model: {<<: *sgd, backbone: resnet18}, data: *paper}
  - {name: VGG19, published: 96.65, model: {<<: *sgd, backbone: torchvision/vgg19}, data: *paper}
  - {name: VGG16, published: 96.5, model: {<<: *sgd, backbone: torchvision/vgg16}, data: *paper}
  - {name: ProGAN discriminator, published: 42, model: {<<: *sgd, backbone: progan}, data: *paper}
  - {name: "ResNet-18, our settings", model: {backbone: resnet18}}
