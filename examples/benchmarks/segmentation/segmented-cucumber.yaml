# Whole photos against lesion cut-outs, as in Man et al. 2023, with a CNN that suits a CPU.
#   cropguard segment --data.root $DATA/cucumber --method grabcut-svm --output runs/segmented
#   cropguard compare --config examples/benchmarks/segmentation/segmented-cucumber.yaml
score_on: test
model: {backbone: mobilenetv3_small_100.lamb_in1k}
data: {root: runs/segmented, image_size: 128}
trainer: {max_epochs: 3}
rows:
  - {name: "SVM, photos", classical: svm}
  - {name: "SVM, lesions", classical: svm, data: &lesions {root: runs/segmented/lesions}}
  - {name: "kNN, photos", classical: knn}
  - {name: "kNN, lesions", classical: knn, data: *lesions}
  - {name: "AdaBoost, photos", classical: adaboost}
  - {name: "AdaBoost, lesions", classical: adaboost, data: *lesions}
  - {name: "CNN, photos"}
  - {name: "CNN, lesions", data: *lesions}
