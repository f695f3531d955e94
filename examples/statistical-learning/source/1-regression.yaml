deckName: 1 Linear regression
tags: [Linear regression]
cards:
  - id: least-squares-line
    notation: regression
    front: |
      Find the **least-squares line** for $x=(1, 2, 3, 4, 5)$ and $y=(3, 4, 8, 9, 11)$.
    back: |
      The means are $\bar{x}=3$ and $\bar{y}=7$. Sum the products of the deviations from them:
      $$S_{xy}=8+3+0+2+8=21$$
      $$S_{xx}=4+1+0+1+4=10$$
      The line passes through $(\bar{x}, \bar{y})$, so
      $$b_1=\frac{S_{xy}}{S_{xx}}=\frac{21}{10}=2.1$$
      $$b_0=7-2.1\times3=0.7$$
    checks:
      0.7: intercept
    figure: {kind: scatter, x: x, y: y}

  - id: residual-standard-error
    notation: regression
    front: |
      The least-squares line for $x=(1, 2, 3, 4, 5)$ and $y=(3, 4, 8, 9, 11)$ is $\hat{y}=0.7+2.1x$.

      Find the **residual standard error**.
    back: |
      | x | y | Fitted | Residual |
      |---|---|---|---|
      | 1 | 3 | 2.8 | 0.2 |
      | 2 | 4 | 4.9 | −0.9 |
      | 3 | 8 | 7.0 | 1.0 |
      | 4 | 9 | 9.1 | −0.1 |
      | 5 | 11 | 11.2 | −0.2 |

      The squared residuals give $\text{RSS}=1.9$. Each coefficient uses one degree of freedom:
      $$s=\sqrt{\frac{1.9}{5-2}}\approx0.796$$
    checks:
      Fitted: 0.7 + 2.1 x
      Residual: y - (0.7 + 2.1 x)

  - id: anova-table
    notation: regression
    given:
      c: qf(0.95, 3, 20)
    front: |
      A regression has this **ANOVA table**.

      | Source | df | SS |
      |---|---|---|
      | Regression | 3 | 540 |
      | Error | 20 | 360 |
      | Total | 23 | 900 |

      Find $F$, and test at the 5% level whether all slopes are zero. The critical value is $F_{0.95,3,20}=\val[2]{c}$.
    back: |
      Divide each sum of squares by its degrees of freedom:
      $$F=\frac{540/3}{360/20}=\frac{180}{18}=10$$
      Since $10>\val[2]{c}$, **reject** the null hypothesis.
    extra: The test says that some predictor is useful, but not which one.
    checks:
      reject: F > c

  - id: coefficient-table
    notation: regression
    given:
      b: [0.84, 0.45, -2.60]
      u: [0.24, 0.30, 1.04]
      c: qt(0.975, 26)
    front: |
      A regression on 30 policies has this **coefficient table**.

      | Term | Estimate | SE |
      |---|---|---|
      | Intercept | 12.40 | 3.10 |
      | Age | \val[2]{b[1]} | \val[2]{u[1]} |
      | Mileage | \val[2]{b[2]} | \val[2]{u[2]} |
      | Urban | \val[2]{b[3]} | \val[2]{u[3]} |

      Which predictor is not significant at the 5% level? Use $t_{0.975,26}=\val[3]{c}$.
    back: |
      Divide each estimate by its standard error:

      | Term | t statistic |
      |---|---|
      | Age | 3.5 |
      | Mileage | 1.5 |
      | Urban | −2.5 |

      A predictor needs $|t|>\val[3]{c}$, so only **Mileage is not significant**.
    extra: Each test assumes that the other predictors stay in the model, so drop one at a time and refit.
    checks:
      t statistic: b ./ u
      only **Mileage is not significant**: all((abs(b ./ u) > c) = (1, 0, 1))

  - id: adjusted-r-squared
    notation: regression
    vary:
      n: [21, 26, 41]
      p: [2, 4, 5]
      RSS: [120, 200, 280]
      TSS: [500, 800]
    variants: 8
    front: |
      A regression with an intercept and $p=\val{p}$ predictors is fitted to $n=\val{n}$ observations. It has $\text{RSS}=\val{RSS}$ and $\text{TSS}=\val{TSS}$.

      Find the **adjusted** $R^2$.
    back: |
      Divide each sum of squares by its degrees of freedom, $n-p-1$ and $n-1$:
      $$R^2_{\text{adj}}=1-\frac{\val{RSS}/\val{n - p - 1}}{\val{TSS}/\val{n - 1}}\approx\val[3]{adjusted_Rsq}$$
    extra: A new predictor never lowers $R^2$, but it can lower the adjusted $R^2$.

  - id: slope-interval
    notation: regression
    vary:
      n: [12, 18, 25]
      b: [0.6, 1.8, 2.4]
      u: [0.35, 0.5, 0.9]
    variants: 8
    given:
      c: round(qt(0.975, n - 2), 3)
    front: |
      A simple linear regression on $n=\val{n}$ observations has the slope $b_1=\val{b}$, with $\text{SE}(b_1)=\val{u}$.

      Find a 95% **confidence interval** for the slope, given $t_{0.975,\val{n - 2}}=\val[3]{c}$. Is the slope significant?
    back: |
      $$\val{b}\pm\val[3]{c}\times\val{u}$$
      The interval is $\val[2]{(b - c u, b + c u)}$.

      **\val[Yes|No]{b > c u}**: zero is \val[outside|inside]{b > c u} it.

  - id: prediction-interval
    notation: regression
    front: |
      A simple linear regression on $n=20$ observations has $b_0=10$, $b_1=3$, $s=4$, $\bar{x}=5$ and $S_{xx}=80$.

      Find a 95% **prediction interval** at $x_0=9$. Use $t_{0.975,18}=2.101$.
    back: |
      $$\hat{y}=10+3\times9=37$$
      A new response has its own error, which is the first term under the root:
      $$\begin{aligned}\text{SE}_{\text{pred}}&=4\sqrt{1+\frac{1}{20}+\frac{(9-5)^2}{80}}\\&\approx4.472\end{aligned}$$
      The margin is $2.101\times4.472\approx9.4$, so the prediction interval is $(27.6, 46.4)$.
    extra: Omit that term for the confidence interval of the mean response, which is always narrower.
    checks:
      9.4: qt(0.975, n - 2) SE_prediction

  - id: leverage
    notation: regression
    vary:
      n: [20, 25, 40]
      a: [12, 14, 19]
      S: [250, 400]
    variants: 8
    front: |
      A simple linear regression has $n=\val{n}$, $\bar{x}=10$ and $S_{xx}=\val{S}$.

      Find the **leverage** of the observation at $x_i=\val{a}$. Is it more than three times the average leverage?
    back: |
      $$h_{ii}=\frac{1}{\val{n}}+\frac{(\val{a}-10)^2}{\val{S}}=\val{leverage}$$
      The average leverage is $(p+1)/n$, and three times that is $3\times2/\val{n}=\val{6/n}$.

      **\val[Yes|No]{leverage > 6/n}**: by this rule it \val[is|is not]{leverage > 6/n} a high-leverage point.
    extra: Leverage depends only on the predictors, not on the response.

  - id: collinearity
    notation: regression
    given:
      C: "[[1, 0.9, -0.3, 0.1], [0.9, 1, -0.2, 0.2], [-0.3, -0.2, 1, -0.4], [0.1, 0.2, -0.4, 1]]"
    front: These are the correlations of four predictors. What **lower bound** do they give for the variance inflation factor of Age?
    back: |
      The regression of Age on all other predictors explains at least as much as the one on Tenure alone. So the bound is
      $$\frac{1}{1-0.9^2}\approx5.26$$
    extra: Small correlations do not rule out collinearity, which can involve three or more predictors.
    checks:
      5.26: 1 / (1 - max(C[1, 2:] .^ 2))
    figure:
      kind: heatmap
      values: C
      rows: [Age, Tenure, Miles, Urban]
      side: front

  - id: residual-curvature
    given:
      x: integers_until(16)
      y: [4.1, 3.2, 5.9, 6.0, 9.3, 9.9, 14.2, 15.1, 20.8, 23.1, 27.0, 33.9, 36.4, 43.5, 47.6, 56.2]
      e: y - mean(y) - cov(x, y) / var(x) * (x - mean(x))
    front: What does this **residual plot** of a straight-line fit reveal, and what is the remedy?
    back: |
      **Nonlinearity.** The residuals form a U, where a correct model leaves no pattern.

      Add a term such as $x^2$, or transform the predictor.
    extra: A funnel would instead indicate non-constant variance. For that, model $\ln y$ or use weighted least squares.
    checks:
      The residuals form a U: min(e[1], e[16]) > 0 and max(e[5:12]) < 0
    figure: {kind: residuals, x: x, y: y, side: front}
