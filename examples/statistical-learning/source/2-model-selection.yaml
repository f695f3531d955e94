deckName: 2 Model selection
tags: [Model selection]
cards:
  - id: partial-f-test
    given:
      m: [2, 5]
      S: [620, 480]
      d_1: m[2] - m[1]
      d_2: n - m[2] - 1
      f: (S[1] - S[2]) / d_1 / (S[2] / d_2)
      c: qf(0.95, d_1, d_2)
    front: |
      Two nested regressions with an intercept are fitted to $n=30$ observations.

      | Model | Predictors | RSS |
      |---|---|---|
      | Reduced | \val{m[1]} | \val{S[1]} |
      | Full | \val{m[2]} | \val{S[2]} |

      Find the **partial $F$ statistic**, and test the extra predictors at the 5% level. The critical value is $F_{0.95,\val{d_1},\val{d_2}}=\val[2]{c}$.
    back: |
      Compare the reduction in RSS per extra predictor with the full model's mean squared error:
      $$F=\frac{(620-480)/3}{480/(30-5-1)}\approx2.33$$
      Since $2.33<\val[2]{c}$, **do not reject** the reduced model.
    checks:
      2.33: f
      do not reject: f < c

  - id: aic-and-bic
    notation: model-selection
    given:
      k: [3, 5]
      l: [-212.0, -208.5]
    front: |
      Two models are fitted to $n=100$ observations.

      | Model | Parameters | Log-likelihood |
      |---|---|---|
      | A | \val{k[1]} | \val[1]{l[1]} |
      | B | \val{k[2]} | \val[1]{l[2]} |

      Which does **AIC** select, and which does **BIC**?
    back: |
      Both minimize $-2\ell$ plus a penalty: $2k$ for AIC, and $k\ln n$ for BIC.

      | Model | AIC | BIC |
      |---|---|---|
      | A | 430.0 | 437.8 |
      | B | 427.0 | 440.0 |

      **Model B** by AIC, and **model A** by BIC.
    extra: BIC has the heavier penalty from eight observations on, so it favors smaller models.
    checks:
      Model B: argmin(2 k - 2 l) = 2
      model A: argmin(ln(n) k - 2 l) = 1

  - id: mallows-cp
    notation: model-selection
    vary:
      n: [40, 50, 80]
      d: [2, 3, 4]
      RSS: [640, 720, 900]
      v: [8, 10]
    where: RSS > v (n - d - 1)
    variants: 8
    front: |
      A model with $d=\val{d}$ predictors has $\text{RSS}=\val{RSS}$ on $n=\val{n}$ observations. The full model gives $\hat\sigma^2=\val{v}$.

      Find **$C_p$**, as an estimate of the test mean squared error.
    back: |
      The training RSS is too optimistic, so add $2d\hat\sigma^2$ before dividing by $n$:
      $$C_p=\frac{\val{RSS}+2\times\val{d}\times\val{v}}{\val{n}}=\val{(RSS + 2 d v) / n}$$

  - id: leave-one-out
    notation: model-selection
    front: |
      A least-squares fit has the residuals $e=(0.2, -0.9, 1.0, -0.1, -0.2)$ and the leverages $h=(0.6, 0.3, 0.2, 0.3, 0.6)$.

      Find the **leave-one-out** cross-validation error, without refitting.
    back: |
      Leaving an observation out turns its residual into $e_i/(1-h_i)$:
      $$(0.5, -1.286, 1.25, -0.143, -0.5)$$
      The mean of their squares is **0.747**.
    given:
      u: e ./ (1 - h)
    checks:
      (0.5, -1.286, 1.25, -0.143, -0.5): u
      0.747: mean(u .^ 2)

  - id: ridge-and-lasso
    front: How do **ridge regression** and the **lasso** differ in their penalty and in its effect?
    back: |
      - **Ridge** adds $\lambda\sum_j\beta_j^2$ to the RSS. It shrinks the coefficients, but keeps every predictor.
      - **The lasso** adds $\lambda\sum_j|\beta_j|$. It can set coefficients to exactly zero, so it selects variables.

      In both, a larger $\lambda$ means more bias and less variance.
    extra: Standardize the predictors first, and choose $\lambda$ by cross-validation.
