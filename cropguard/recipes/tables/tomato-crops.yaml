# Xiao and Fang, table 3: Bilinear-VGG13 on other PlantVillage crops. Their photos differ, so none is paired.
recipe: tomato.yaml
data: {val: 0.3, test: 0.1}
rows:
  - {name: Tomato, published: 96.34, data: {preset: tomato}}
  - {name: Potato, data: {preset: potato}}
  - {name: Maize, data: {preset: maize}}
  - {name: Apple, data: {preset: apple}}
