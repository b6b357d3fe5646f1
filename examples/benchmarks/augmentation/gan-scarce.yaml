# Run in a folder where gans.sh has made `real`, `iar` and `iar-all`.
data: {root: real, image_size: 128, train_scale: 0.75, balance: true}
rows:
  - {name: Oversampling}
  - {name: Nothing, data: {balance: false}}
  - {name: Oversampling + IAR, data: {root: iar}}
  - {name: "Oversampling + IAR, unscreened", data: {root: iar-all}}
