# Table 3 of Man et al. 2023 on whole photos, with RT as the reference. gans.sh makes the folders.
data: {root: cucumber, image_size: 96, train_scale: 1, augment: []}
rows:
  - {name: RT, published: 78.99, data: {augment: &rt [rotate-translate]}}
  - {name: None, published: 75.63}
  - {name: AB, published: 76.48, data: {augment: &ab [brightness]}}
  - {name: C-DCGAN, published: 82.49, data: {root: cdcgan-all}}
  - {name: AR-GAN, published: 84.99, data: {root: ar}}
  - {name: IAR-GAN, published: 88.34, data: {root: iar}}
  - {name: AB + IAR, published: 91.28, data: {root: iar, augment: *ab}}
  - {name: RT + IAR, published: 93.48, data: {root: iar, augment: *rt}}
  - {name: "RT + IAR, unscreened", data: {root: iar-all, augment: *rt}}
  - {name: "RT + IAR, as in the paper", data: {root: plain-iar-all, augment: *rt, real_finish: 0}}
