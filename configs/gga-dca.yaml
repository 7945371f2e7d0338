# A dendritic cell classifier whose signals a grouping GA chooses. See docs/companion-papers.md.
seed: 0
runs: 10
split: {kind: kfold, folds: 10}

data:                               # Two classes each.
  - breast-cancer
  - sonar
  - yeast3
  - titanic
  - page-blocks0
  - source: china-2321
    labels:                         # The six faults, as the file spells them.
      {局部放电: faulty, 低能放电: faulty, 高能放电: faulty, 低温过热: faulty, 中温过热: faulty, 高温过热: faulty}
    positive: faulty
  - source: dgalab-589
    name: dgalab-589-families
    labels: {1: discharge, 2: discharge, 3: discharge, 4: thermal, 5: thermal, 6: thermal}
    positive: discharge

preprocess: {most_missing: 0.4, drop_constant: true, outlier_z: 2.5}
scores: [precision, recall, specificity, f_measure]

train:
  models: [gga-dca, gga-dca@fixed, dca@gain, dca@random, knn, tree, boosting, rf, extra-trees]
  optimizers: [none]
  features: all

parameters:
  gga-dca: {agents: 10, generations: 10, crossover: 0.65, mutation: 0.15, cells: 100}
  gga-dca@fixed: {safe_weight: 3}   # The usual weight, instead of one learnt from training rows.
  dca@gain: {assignment: gain}
  dca@random: {assignment: random}
  knn: {n_neighbors: 5}             # scikit-learn's defaults, not those of the config `paper`.
  rf: {n_estimators: 100}
