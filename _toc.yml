format: jb-book
root: index
parts:
  - caption: Estimators
    chapters:
      - file: chapters/01-statistical-models
      - file: chapters/02-bias-mse-consistency
      - file: chapters/04-likelihood-and-moments
      - file: chapters/05-maximum-likelihood
  - caption: Optimal estimation
    chapters:
      - file: chapters/07-exponential-families
      - file: chapters/08-sufficiency
      - file: chapters/10-rao-blackwell
      - file: chapters/11-fisher-information
      - file: chapters/13-cramer-rao
      - file: chapters/14-multiparameter-information
  - caption: Large samples and computation
    chapters:
      - file: chapters/16-consistency-of-the-mle
      - file: chapters/17-asymptotic-normality
      - file: chapters/19-em-algorithm
  - caption: Tests and intervals
    chapters:
      - file: chapters/20-hypothesis-testing
      - file: chapters/22-neyman-pearson
      - file: chapters/23-likelihood-ratio-tests
      - file: chapters/25-confidence-intervals
  - caption: Bayesian inference
    chapters:
      - file: chapters/26-priors-and-posteriors
      - file: chapters/28-credible-intervals
  - caption: Putting it together
    chapters:
      - file: chapters/29-standard-tests
      - file: chapters/31-exponential-model
      - file: chapters/worked-mle
      - file: chapters/review
      - file: chapters/check-your-own-problem
  - caption: Practice
    chapters:
      - file: drills/mixed-review
        sections:
          - file: drills/01-statistical-models
          - file: drills/02-bias-mse-consistency
          - file: drills/04-likelihood-and-moments
          - file: drills/05-maximum-likelihood
          - file: drills/07-exponential-families
          - file: drills/08-sufficiency
          - file: drills/10-rao-blackwell
          - file: drills/11-fisher-information
          - file: drills/13-cramer-rao
          - file: drills/14-multiparameter-information
          - file: drills/16-consistency-of-the-mle
          - file: drills/17-asymptotic-normality
          - file: drills/19-em-algorithm
          - file: drills/20-hypothesis-testing
          - file: drills/22-neyman-pearson
          - file: drills/23-likelihood-ratio-tests
          - file: drills/25-confidence-intervals
          - file: drills/26-priors-and-posteriors
          - file: drills/28-credible-intervals
          - file: drills/29-standard-tests
          - file: drills/31-exponential-model
  - caption: Reference
    chapters:
      - file: reference/theorems
      - file: reference/distributions
      - file: reference/tables
      - file: reference/notation
      - file: reference/topics
      - file: reference/checks
      - file: reference/corrections
      - file: reference/library
