# Xiong et al. 2023: schedules and transfer learning, for ResNet-50 + CBAM on PlantVillage's maize.
recipe: maize.yaml
data: {preset: maize, val: 0.1, test: 0.2}
rows:
  - {name: Cosine, published: 97.5}
  - {name: Warm restarts, model: {schedule: warm-restarts}}
  - {name: Exponential decay, model: {schedule: exponential}}
  - {name: Frozen backbone, model: {frozen: true}}
  - {name: From scratch, model: {pretrained: false}}
