# Photos of 64 px for a classifier of 128, with and without their enlargements. gans.sh makes the folders.
recipe: maize.yaml
data: {root: maize-small, image_size: 128, train_scale: 1, real_finish: 0}
rows:
  - {name: Real photos}
  - {name: With sr, data: {root: maize-small-sr}}
