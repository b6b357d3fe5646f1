# Niu et al., table 1, on PlantVillage's tomato, maize and potato. The paper trains 50 epochs.
recipe: mobilenet.yaml
data: {preset: plantvillage-17, val: 0.1, test: 0.1, train_scale: 1}
rows:
  - name: MobileNetV3
  - name: MobileNetV3, paper's settings
    published: 95.3
    model: &paper
      {learning_rate: 0.0001, schedule: constant, label_smoothing: 0, head_first: false, frozen: 0, frozen_statistics: false}
  # From scratch, as in the paper.
  - {name: GoogLeNet, published: 94.3, model: {<<: *paper, backbone: torchvision/googlenet, pretrained: false}}
  - {name: VGG16, published: 93.9, model: {<<: *paper, backbone: torchvision/vgg16, pretrained: false}}
  - {name: AlexNet, published: 92.7, model: {<<: *paper, backbone: torchvision/alexnet, pretrained: false}}
  - {name: MobileNetV2, published: 91.2, model: {<<: *paper, backbone: mobilenetv2_100.ra_in1k}}
  # From scratch, unlike the paper: we could not check it with its weights. Set pretrained to use them.
  - name: ShuffleNetV2, from scratch  # the paper has V1, which neither timm nor torchvision has
    published: 88.5
    model: {<<: *paper, backbone: torchvision/shufflenet_v2_x1_0, pretrained: false}
