# How far colour and texture alone get on your photos. It is quick, and a network has to beat it.
data: {image_size: 128}
rows:
  - {name: SVM, classical: svm}
  - {name: kNN, classical: knn}
  - {name: AdaBoost, classical: adaboost}
