deckName: 3 Generalized linear models
tags: [Generalized linear models]
cards:
  - id: logistic-probability
    notation: glm
    vary:
      a: [-3, -2.5, -2]
      b: [0.4, 0.6, 0.8]
      x: [1, 2, 6]
    variants: 8
    front: |
      A **logistic regression** for a lapse has $\beta_0=\val{a}$ and $\beta_1=\val{b}$.

      Find the probability of a lapse at $x=\val{x}$.
    back: |
      The linear predictor is the log-odds:
      $$\eta=\val{a}+\val{b}\times\val{x}=\val{η}$$
      $$\pi=\frac{e^{\val{η}}}{1+e^{\val{η}}}\approx\val[3]{probability}$$

  - id: odds-ratio
    notation: glm
    front: |
      In a logistic regression for a claim, the coefficient of vehicle age is $\beta_1=0.12$.

      Find the **odds ratio** for an increase of 5 years.
    back: |
      The log-odds are linear in the predictor, so the odds are multiplied by
      $$e^{0.12\times5}\approx1.82$$
    extra: This factor is the same at every age. The change in the probability is not.

  - id: poisson-exposure
    vary:
      a: [-2.3, -2, -1.6]
      b: [0.3, 0.5]
      E: [150, 240, 400]
    variants: 8
    front: |
      A **Poisson regression** for claim counts has a log link and the offset $\ln(\text{exposure})$. The intercept is $\val{a}$, and the coefficient for urban drivers is $\val{b}$.

      Find the expected number of claims in \val{E} urban car-years.
    back: |
      The offset has a fixed coefficient of one, so the mean is proportional to the exposure:
      $$\mu=\val{E}\,e^{\val{a}+\val{b}}\approx\val[1]{E exp(a + b)}$$

  - id: likelihood-ratio-test
    given:
      m: [4, 6]
      D: [131.6, 123.2]
      c: qchisq(0.95, m[2] - m[1])
    front: |
      Two nested Poisson regressions are fitted to the same data.

      | Model | Parameters | Deviance |
      |---|---|---|
      | Reduced | \val{m[1]} | \val{D[1]} |
      | Full | \val{m[2]} | \val{D[2]} |

      Carry out the **likelihood ratio test** at the 5% level. The critical value is $\chi^2_{0.95,\val{m[2] - m[1]}}=\val[2]{c}$.
    back: |
      Subtract the deviances. There is one degree of freedom for each extra parameter:
      $$\text{LRT}=131.6-123.2=8.4$$
      Since $\val{D[1] - D[2]}>\val[2]{c}$, **reject** the reduced model.
    checks:
      8.4: D[1] - D[2]
      reject: D[1] - D[2] > c

  - id: severity-distribution
    given:
      y: qgamma((integers_until(80) - 0.5) / 80, 1.6, 0.4)
    front: The histogram shows the claim sizes of similar policies, and a fitted normal curve. Which **distribution and link** suit a GLM for this response, and why?
    back: |
      A **gamma** distribution with a **log link**.

      Claim sizes are continuous, positive and skewed to the right, whereas the normal curve is symmetric and allows negative claims. The log link keeps the mean positive and makes the effects multiplicative.
    extra: The inverse Gaussian is an alternative. Its variance is proportional to $\mu^3$, and the gamma's to $\mu^2$.
    figure: {kind: histogram, values: y, normal: true, xlabel: "Claim size, thousands", side: front}
