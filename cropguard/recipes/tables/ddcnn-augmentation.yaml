# Man et al. 2023, tables 2 and 3: VGG16 on lesion cut-outs. First make the folders that it reads:
#   cropguard segment --method grabcut-svm --output runs/segmented
#   for gan in cdcgan ar iar; do
#     cropguard augment --gan $gan --data.root runs/segmented/lesions --output runs/lesions-$gan
#   done
recipe: ddcnn.yaml
model: {backbone: vgg16.tv_in1k, pretrained: true, learning_rate: 0.0001}
data: {root: runs/segmented/lesions, augment: [], real_finish: 0}
trainer: {max_epochs: -1, max_steps: 300}  # equal steps: added images must not also buy more training
rows:
  - {name: No augmentation, published: 75.63}
  - {name: Brightness (AB), published: 76.48, data: {augment: [brightness]}}
  - {name: "Rotate, translate (RT)", published: 78.99, data: {augment: [rotate-translate]}}
  - {name: C-DCGAN, published: 82.49, data: {root: runs/lesions-cdcgan}}
  - {name: AR-GAN, published: 84.99, data: {root: runs/lesions-ar}}
  - {name: IAR-GAN, published: 88.34, data: {root: runs/lesions-iar}}
  - {name: AB + IAR-GAN, published: 91.28, data: {root: runs/lesions-iar, augment: [brightness]}}
  - {name: RT + IAR-GAN, published: 93.48, data: {root: runs/lesions-iar, augment: [rotate-translate]}}
