format: jb-book
root: index
parts:
  - caption: Estimators
    chapters:
      - file: chapters/02-bias-mse-consistency
      - file: chapters/20-hypothesis-testing
      - file: reference/theorems
      - file: reference/distributions
