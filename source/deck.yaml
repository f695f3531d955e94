name: Exam SRM — Principal Components
examCode: Exam SRM
description: |
  Principal components analysis for Exam SRM: the ideas, the worked calculations, the plots, and
  twelve exercises in five levels. Every decimal and percentage in an answer is recomputed when the
  deck is built. The drivers in the biplots are made up.
macros:
  PVE: \text{PVE}
  CEV: \text{CEV}
  EVR: \text{EVR}
  Var: \operatorname{Var}
  Cov: \operatorname{Cov}
min_coverage: 90%
require_answers: proved
