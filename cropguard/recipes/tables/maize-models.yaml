# Xiong et al. 2023, table 1, on PlantVillage's maize. All rows start from ImageNet weights.
recipe: maize.yaml
data: {preset: maize, val: 0.1, test: 0.2}
rows:
  - name: ResNet-50 + CBAM
  - name: ResNet-50 + CBAM, paper's settings
    published: 97.5
    model: {head_first: false, warmup: 0, label_smoothing: 0, frozen: 0, frozen_statistics: false}
    data: {augment: [rotate-translate]}
  - {name: ResNet-50, published: 93.3, model: {backbone: resnet50.a1_in1k}}
  - {name: ResNet-34, published: 92.6, model: {backbone: resnet34.a1_in1k}}
  - {name: ResNet-50 + FPN, published: 85, model: {backbone: resnet-fpn}}
  - {name: ResNet-34 + CBAM, model: {backbone_args: {depth: 34}}}
  - {name: ResNet-34 + FPN, model: {backbone: resnet-fpn, backbone_args: {depth: 34}}}
