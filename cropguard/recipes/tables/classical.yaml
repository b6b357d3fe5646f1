# How far colour and texture alone get on your photos. It takes seconds, and any network should beat it.
data: {image_size: 128}
rows:
  - {name: SVM, classical: svm}
  - {name: kNN, classical: knn}
  - {name: AdaBoost, classical: adaboost}
