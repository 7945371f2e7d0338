# Made this folder: `dgadiag run config.yaml --out results`, keeping the manifest and the units.
# samples.csv is the first 120 rows of the synthetic sample, as two sources.
runs: 2
report: false
data: {source: samples.csv}
features: [gases, c2h2 / (h2 + ch4)]
select: {optimizers: [gsdto], agents: 3, iterations: 2}
train: {models: [tree, svm], optimizers: [pso], agents: 2, iterations: 1}
classical: {methods: [duval1, iec_tuned], agents: 2, iterations: 1}
sensitivity: {runs: 1, values: 2, iterations: 1, parameters: {c: [1, 2]}}
transfer: {models: [tree]}
learning: {models: [tree], shares: [0.5]}
importance: {models: [tree], repeats: 2}
parameters: {tree: {max_depth: 3}}
arms:
  full: {}
  shallow: {parameters.tree.max_depth: 1, sensitivity: null}
