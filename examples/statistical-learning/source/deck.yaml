name: Exam SRM — Statistical Learning
examCode: Exam SRM
description: |
  Linear regression, model selection, generalized linear models, time series, trees and clustering
  for Exam SRM. Each calculated answer is recomputed from its question when the deck is built. All
  data are made up.
require_answers: proved
