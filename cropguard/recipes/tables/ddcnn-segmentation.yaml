# Man et al. 2023, table 1: whole photos against lesion cut-outs. First make the folders that it reads:
#   cropguard segment --method grabcut-svm --output runs/segmented
#   cropguard augment --gan cdcgan --data.root runs/segmented --output runs/photos-cdcgan
#   cropguard augment --gan cdcgan --data.root runs/segmented/lesions --output runs/lesions-cdcgan
recipe: ddcnn.yaml
model: {backbone: vgg16.tv_in1k, pretrained: true, learning_rate: 0.0001}
data: {root: runs/segmented, augment: [], real_finish: 0}
trainer: {max_epochs: 5}
rows:
  - {name: "SVM, photos", published: 53.11, classical: svm}
  - {name: "SVM, lesions", published: 73.21, classical: svm, data: &lesions {root: runs/segmented/lesions}}
  - {name: "kNN, photos", published: 46.82, classical: knn}
  - {name: "kNN, lesions", published: 77.81, classical: knn, data: *lesions}
  - {name: "AdaBoost, photos", published: 41.98, classical: adaboost}
  - {name: "AdaBoost, lesions", published: 62.98, classical: adaboost, data: *lesions}
  - {name: "C-DCGAN + VGG16, photos", published: 72.66, data: {root: runs/photos-cdcgan}}
  - {name: "C-DCGAN + VGG16, lesions", published: 84.67, data: {root: runs/lesions-cdcgan}}
