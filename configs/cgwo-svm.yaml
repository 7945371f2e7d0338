# Information gain, then a grey wolf optimiser with crossover that selects features and tunes an
# RBF SVM. The paper gives no split and no budgets. See docs/companion-papers.md.
seed: 0
runs: 10
split: {kind: kfold, folds: 5}

data: [dgalab-589, allaml]

scaling: minmax
scores: [precision, recall, f_measure]

select:
  optimizers: [cgwo, gwo]
  agents: 10
  iterations: 20
  classifier: svm
  folds: 3
  filter: 200                       # Features of highest information gain in the training rows.

train:
  models: [svm]
  optimizers: [cgwo, gwo, none]     # `none` is the untuned SVM, on every feature.
  agents: 8
  iterations: 12
  folds: 3
  features: own                     # The optimiser that tunes has also selected.
