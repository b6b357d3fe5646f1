# Xiao and Fang, tables 1 and 2, on PlantVillage's tomato. The paper mentions no pretraining,
# so every row but the second is from scratch.
recipe: tomato.yaml
model: {pretrained: false}
data: {preset: tomato, val: 0.3, test: 0.1}
rows:
  - name: Bilinear-VGG13
  - {name: "Bilinear-VGG13, pretrained", model: {pretrained: true}}
  - name: Bilinear-VGG13, paper's settings
    published: 96.34
    model: {backbone_args: {channels: 512}}
    data: {augment: [flip, contrast]}
  - {name: VGG13, model: {backbone: torchvision/vgg13}}
  - {name: AlexNet, model: {backbone: torchvision/alexnet}}
  - {name: MobileNet, model: {backbone: mobilenetv1_100, learning_rate: 0.001}}
