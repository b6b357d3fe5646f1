# Man et al. 2023, table 4. The paper trains on lesion cut-outs, with IAR-GAN's images added:
# give --data.root such a folder to do the same. All rows are from scratch.
recipe: ddcnn.yaml
data: {val: 0.1, test: 0.2}
rows:
  - name: DDCNN
  - name: DDCNN, paper's settings
    published: 96.68
    model: {optimizer: sgd, weight_decay: 0, schedule: constant, warmup: 0, label_smoothing: 0}
    data: {augment: [rotate-translate]}
  - {name: DICNN, published: 91.05, model: {backbone: dicnn}}
  - {name: Inception-V3, published: 87.58, model: {backbone: inception_v3}}
  - {name: ResNet-50, published: 83.68, model: {backbone: resnet50}}  # the paper gives no depth
  # These two have no batch norm, and need a lower rate.
  - {name: VGG16, published: 85.99, model: {backbone: torchvision/vgg16, learning_rate: 0.0001}}
  - {name: AlexNet, published: 83.26, model: {backbone: torchvision/alexnet, learning_rate: 0.0001}}
