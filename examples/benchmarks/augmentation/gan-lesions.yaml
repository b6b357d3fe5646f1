# The chain of cucumber.yaml, with and without its GAN. gans.sh makes the folders.
recipe: ddcnn.yaml
data: {root: cucumber/lesions, augment: [rotate-translate, turn]}
rows:
  - {name: RT}
  - {name: RT + IAR, data: {root: lesions-iar-all}}
